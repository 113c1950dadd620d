/** Holds the shipped types against Playwright's, so that no member is missing without the manual saying so. */
import assert from "node:assert/strict";
import { join } from "node:path";
import ts from "typescript";
import { LACKING_MEMBERS } from "../../src/protocol/lacking.ts";
import { ROOT } from "./installed.ts";

const ENTRIES = ["types/index.d.ts", "node_modules/playwright-core/types/types.d.ts"].map((path) => join(ROOT, path));
const CLASSES = [
  ..."Browser BrowserContext Page Frame Locator FrameLocator ElementHandle JSHandle Keyboard Mouse Clock".split(" "),
  ..."Request Response Route APIRequest APIRequestContext APIResponse WebSocket Download FileChooser".split(" "),
  ..."ConsoleMessage Dialog WebError Worker WebStorage Selectors BrowserType CDPSession Coverage WebSocketRoute".split(
    " ",
  ),
];
/** Scripts have simpler ones under Playwright's names. */
const OUR_NAMES = { ConsoleMessage: "PageMessage", Dialog: "PageDialog", WebStorage: "PageStorage" };

Deno.test("the manual lists exactly the members of Playwright's that we lack", () => {
  const program = ts.createProgram(ENTRIES, {
    module: ts.ModuleKind.Node16,
    allowImportingTsExtensions: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const [ours, theirs] = ENTRIES.map((entry) => (name) => {
    const symbol = checker.tryGetMemberInModuleExports(name, checker.getSymbolAtLocation(program.getSourceFile(entry)));
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    return new Set(type.getProperties().map(({ name }) => name).filter((name) => !name.startsWith("__@")));
  });
  const lacking = CLASSES.map((name) => [name, [...theirs(name).difference(ours(OUR_NAMES[name] ?? name))].sort()]);

  const manual = Deno.readTextFileSync(join(ROOT, "docs/reference/playwright.md")).split("## What is lacking")[1];
  const listed = [...manual.matchAll(/^\| `(\w+)` +\|(.*)\|$/gm)]
    .map(([, name, members]) => [name, members.match(/(?<=`)\w+(?=`)/g)]);
  assert.deepEqual(Object.fromEntries(lacking.filter(([, members]) => members.length)), LACKING_MEMBERS);
  assert.deepEqual(Object.fromEntries(listed), LACKING_MEMBERS);
});
