/** Holds the options in the shipped types against those that the calls declare. */
import assert from "node:assert/strict";
import { join } from "node:path";
import ts from "typescript";
import * as z from "zod";
import { DIALECTS } from "../../src/calls/dialects.ts";
import { ROOT } from "./installed.ts";
import { TYPES } from "./object_types.ts";

const entry = join(ROOT, "types/index.d.ts");
const program = ts.createProgram([entry], {
  strict: true,
  types: [],
  module: ts.ModuleKind.Node16,
  allowImportingTsExtensions: true,
});
const checker = program.getTypeChecker();
const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));

function typeNamed(name) {
  const symbol = exported.find((each) => `T.${each.name}` === name);
  return checker.getDeclaredTypeOfSymbol(
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  );
}

/** The keys of a member's `options`, in any of its overloads. */
function typedOptions(owner, member) {
  const method = member.split(".").reduce((type, name) => checker.getTypeOfSymbol(type.getProperty(name)), owner);
  const spread = (type) =>
    type.isUnion()
      ? type.types.flatMap(spread)
      : checker.isTupleType(type)
      ? checker.getTypeArguments(type).flatMap(spread)
      : [type];
  const given = method.getCallSignatures().flatMap(({ parameters }) => parameters).flatMap((each) =>
    spread(checker.getTypeOfSymbol(each))
  );
  // All options take a timeout, and no other argument has one.
  return new Set(
    given.filter((type) => type.getProperty("timeout")).flatMap((type) => type.getProperties().map(({ name }) => name)),
  );
}

function declaredOptions(schema) {
  if (schema instanceof z.ZodObject) return new Set(Object.keys(schema.shape));
  return declaredOptions(schema instanceof z.ZodPipe ? schema.out : schema.unwrap());
}

/** Options that come with a shared call, and that this dialect's types rightly leave out. */
const UNADVERTISED = [
  // Puppeteer's spellings.
  /^T\.(Page|Frame|ElementHandle|Locator)\.\w+ lacks (visible|hidden|encoding)$/,
  /^T\.Locator\.elementHandle lacks state$/,
  // Its only use there is to be refused with advice.
  /^T\.Tab(Locator)?\.screenshot lacks encoding$/,
  // The script's own process honours it, for every call.
  / promises signal$/,
  // The member's name wins, as in Playwright.
  /^T\.APIRequestContext\.(get|head|post|put|patch|delete) lacks method$/,
];

Deno.test("each call's type has the options that the call declares, and no others", () => {
  const faults = [];
  let compared = 0;
  for (const [dialect, kinds] of Object.entries(TYPES)) {
    for (const [kind, names] of Object.entries(kinds)) {
      for (const [member, call] of Object.entries(DIALECTS[dialect].members[kind])) {
        if (call.isInternal || !call.parameters.options) continue;
        for (const name of names) {
          const [typed, declared] = [typedOptions(typeNamed(name), member), declaredOptions(call.parameters.options)];
          for (const key of declared.difference(typed)) faults.push(`${name}.${member} lacks ${key}`);
          for (const key of typed.difference(declared)) faults.push(`${name}.${member} promises ${key}`);
          compared++;
        }
      }
    }
  }
  assert.deepEqual(faults.filter((fault) => !UNADVERTISED.some((known) => known.test(fault))), []);
  assert(compared > 400);
});
