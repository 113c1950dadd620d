// Reading a page: its main content as Markdown, a table as data, and screenshots.
await tab.goto("/guide.html");

const markdown = await tab.extract("markdown");
assert.match(markdown, /^## Sowing$/m);
assert.match(markdown, /\*\*every flower bud\*\*/);
assert.doesNotMatch(markdown, /Free delivery/, "the footer is not part of the article");
display(markdown);

await tab.screenshot({ fullPage: true });
await tab.screenshot({ selector: "#calendar" });

// This function runs in the page, so what it needs from the script comes in as arguments.
const calendar = await tab.evaluate(
  (selector) =>
    [...document.querySelectorAll<HTMLTableRowElement>(selector)].map((row) =>
      [...row.cells].map((cell) => cell.textContent)
    ),
  "#calendar tbody tr",
);
assert.deepEqual(calendar[0], ["April", "Sow indoors"]);
// @ts-expect-error: TypeScript does not know a top-level return.
return Object.fromEntries(calendar);
