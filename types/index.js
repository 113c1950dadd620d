// `tabspec run` supplies this module itself, so this file is reached only when something else runs a spec.
function refuse() {
  throw new Error(
    'Cannot use "tabspec" here: specs run only through tabspec\n' +
      'Next: Run "npx tabspec run <file>". To run specs from a program, import "tabspec/runner"',
  );
}

// The names must exist, or an import of one would fail before the explanation.
export const { test, mergeTests, tab, page, browser, assert, expect, wait, display, read, params, secret, tool } =
  refuse();
export const { mergeExpects, devices, errors, request, selectors } = refuse();
export default test;
