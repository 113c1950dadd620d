// Text fields, a select, radio buttons and a checkbox, then the navigation that submitting starts.
const address = await read.json("fixtures/data/address.json");

await tab.goto("/delivery.html");
await tab.fill("aria/Street", address.street);
await tab.fill("aria/Postcode", address.postcode);
await tab.select("aria/Country", address.country);
await tab.check(`aria/${address.delivery}`);
await tab.uncheck("aria/Send me offers");
await tab.click("text/Continue to payment");

const url = new URL(await tab.waitForUrl("/payment.html"));
assert.deepEqual(Object.fromEntries(url.searchParams), {
  street: address.street,
  postcode: address.postcode,
  country: "se",
  speed: "express",
});
