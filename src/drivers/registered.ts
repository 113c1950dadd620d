/** One line for each driver. */
export { cmux } from "./cmux/descriptor.ts";
export { headless } from "./headless/descriptor.ts";
