import * as ours from "tabspec";
import { list } from "./list.js";

const { test } = ours;

test("lists the members of test", async ({ page: _ }, info) => {
  list("T.TestType", test);
  list('T.TestType["describe"]', test.describe);
  list("T.TestInfo", info);
  await test.step("step", (step) => list("T.TestStepInfo", step));
});
