/** Jest's matchers, built apart from the sandbox so that a spec pays for them only when it needs one. */
import { expect } from "expect";

export default expect;
