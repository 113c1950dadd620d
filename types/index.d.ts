/// <reference path="./globals.d.ts" />
/** What a spec imports from "tabspec". Any import also declares the globals. */
import type { Expect } from "./expect/expect.d.ts";
import type { Playwright } from "./module/library.d.ts";
import type { MergedTests, TestType } from "./module/test.d.ts";
import type { Scope } from "./scope.d.ts";

/** Declares a test: `test("title", async ({ page }) => …)`. */
export const test: TestType;
export default test;
/** Gives a `test` with the fixtures of all those given. */
export function mergeTests<Tests extends { extend: unknown }[]>(...tests: Tests): MergedTests<Tests>;
/** Gives an `expect` with the matchers of both. */
export function mergeExpects<A, B>(first: Expect<A>, second: Expect<B>): Expect<A & B>;
export function mergeExpects<Custom>(...expects: Expect<Custom>[]): Expect<Custom>;
export const devices: Playwright["devices"];
export const errors: Playwright["errors"];
export const request: Playwright["request"];
export const selectors: Playwright["selectors"];

export const tab: Scope["tab"];
/** A script's `page`. In a module, take `page` as a fixture instead. */
export const page: Scope["page"];
export const browser: Scope["browser"];
export const assert: Scope["assert"];
export const expect: Scope["expect"];
export const wait: Scope["wait"];
export const display: Scope["display"];
export const read: Scope["read"];
export const params: Scope["params"];
export const secret: Scope["secret"];
export const tool: Scope["tool"];

export type * from "./assert.d.ts";
export type * from "./evaluation.d.ts";
export type * from "./events.d.ts";
export type * from "./expect/expect.d.ts";
export type * from "./expect/page_matchers.d.ts";
export type * from "./expect/value_matchers.d.ts";
export type * from "./finding.d.ts";
export type * from "./input.d.ts";
export type * from "./module/api_requests.d.ts";
export type * from "./module/built_in_fixtures.d.ts";
export type * from "./module/context.d.ts";
export type * from "./module/elements.d.ts";
export type * from "./module/events.d.ts";
export type * from "./module/fixtures.d.ts";
export type * from "./module/handles.d.ts";
export type * from "./module/library.d.ts";
export type * from "./module/page.d.ts";
export type * from "./module/sockets.d.ts";
export type * from "./module/test.d.ts";
export type * from "./module/test_info.d.ts";
export type * from "./module/traffic.d.ts";
export type * from "./network.d.ts";
export type * from "./pictures.d.ts";
export type * from "./scope.d.ts";
export type * from "./script/document.d.ts";
export type * from "./script/elements.d.ts";
export type * from "./script/history.d.ts";
export type * from "./script/seeing.d.ts";
export type * from "./script/tab.d.ts";
export type * from "./script/traffic.d.ts";
export type * from "./script/surroundings.d.ts";
export type * from "./values.d.ts";
