// A form inside an iframe, and its effect on the page around it.
await tab.goto("/payment.html");

const card = await tab.frame('iframe[title="Card details"]');
await card.type("aria/Card number", "4242424242424242");
assert.equal(await card.value("aria/Card number"), "4242 4242 4242 4242", "the digits are grouped as they are typed");
await card.fill("aria/Expiry", "12/40");
await card.click("text/Pay now");

await tab.waitForText("Paid with the card ending in 4242");
