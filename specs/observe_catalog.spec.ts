// How an agent works on a page that it has not seen: look at what is there, then act by id or ref.
await tab.goto("/catalog.html");
await tab.waitForText("in the basket");

const { elements } = await tab.observe();
const soldOut = elements.filter((element) => element.states.includes("disabled"));
assert.deepEqual(soldOut.map((element) => element.name), ["Radish is sold out"]);

const searchbox = elements.find((element) => element.role === "searchbox");
assert(searchbox, "the page has a search box");
const search = await tab.id(searchbox.id);
await search.fill("flower");
assert.equal(await tab.count("#products li"), 2);

// The same page as an outline, in which each ref is a selector.
const outline = await tab.ariaSnapshot("#products");
display(outline);
const ref = outline.match(/button "Add Sunflower".*\[ref=(e\d+)\]/)?.[1];
assert(ref, "the outline has the button");
await tab.click(ref);
assert.equal(await tab.text("#basket"), "1 in the basket, €2.75");
