// Quill, a rich text editor: typing, its toolbar, and its own model of the document.
// The page's own global, which the functions that run there use.
declare const quill: { getText(): string; getContents(): { ops: unknown[] } };

await tab.goto("/newsletter.html");

await tab.fill(".ql-editor", "Spring seeds are in");
await tab.press("ControlOrMeta+a");
await tab.click("aria/bold");
await tab.waitFor(".ql-editor strong");

await tab.type(".ql-editor", "!");
await tab.waitForFunction(() => quill.getText().includes("!"));

const contents = await tab.evaluate(() => quill.getContents().ops);
assert.deepEqual(contents, [{ insert: "Spring seeds are in!", attributes: { bold: true } }, { insert: "\n" }]);
await tab.screenshot({ selector: "main" });
