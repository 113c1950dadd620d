// confirm() and prompt(): say how to answer, act, then check what was asked.
await tab.goto("/stock.html");

await tab.setDialogPolicy("dismiss");
await tab.click("text/Clear the list");
assert.equal(await tab.count("tbody tr"), 1, "cancelling keeps the list");

await tab.setDialogPolicy("accept", { promptText: "Chives" });
await tab.click("text/Add a product");
await tab.waitForText("Chives");

await tab.setDialogPolicy("accept");
await tab.click("text/Clear the list");
await tab.waitForText("0 listed");

assert.deepEqual(await tab.dialogs(), [
  { type: "confirm", message: "Remove every product?", accepted: false },
  { type: "prompt", message: "Name of the product", accepted: true },
  { type: "confirm", message: "Remove every product?", accepted: true },
]);
