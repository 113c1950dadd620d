import assert from "node:assert/strict";
import { Redactor } from "../../evidence/redaction/redactor.ts";
import { RunOutput } from "./run_output.ts";

const SECRET = "12345-abcde";

function outputOf(lines: string[]) {
  const output = new RunOutput(new Redactor(new Map([["KEY", SECRET]])), () => {});
  for (const line of lines) output.add(line);
  return output;
}

Deno.test("no part of a secret is shown, wherever it is split", () => {
  for (let first = 1; first < SECRET.length; first++) {
    for (let second = first + 1; second < SECRET.length; second++) {
      const output = outputOf([`is ${SECRET.slice(0, first)}`, SECRET.slice(first, second)]);
      assert.equal(output.text, "is ");
      output.add(`${SECRET.slice(second)}!`);
      assert.equal(output.text, "is __redacted.KEY__!\n");
    }
  }
});

Deno.test("lines that only look like the start of a secret come out as they were", () => {
  const lines = ["1", "2", "3", "x", "a 1", "", "12", "1"];
  assert.equal(outputOf(lines).end(), `${lines.join("\n")}\n`);
});
