// SortableJS: dragging a card to another list, and within its own.
const orders = (list: string) => page.$$eval(`${list} li`, (items) => items.map((item) => item.textContent));

await tab.goto("/board.html");

await tab.drag("text/Order 102", "#shipped");
await tab.waitForText("Order 102 is in Shipped");
assert.deepEqual(await orders("#shipped"), ["Order 102"]);

await tab.drag("text/Order 103", "text/Order 101");
await tab.waitForText("Order 103 is in To pack");
assert.deepEqual(await orders("#to-pack"), ["Order 103", "Order 101"]);
