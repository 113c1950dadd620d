// A form, a data file, the response behind a click, and a cookie.
const account = await read.json("fixtures/data/account.json");

await tab.goto("/sign_in.html");
await tab.fill("aria/Email", account.email);
await tab.fill("aria/Password", "a wrong one");
await tab.press("Enter");
await tab.waitForText("Wrong email or password");

await tab.fill("aria/Password", account.password);
await tab.click("text/Sign in");
const response = await tab.waitForResponse("/api/account.json");
assert.equal(response.status(), 200);
assert.equal((await response.json()).email, account.email);

await tab.waitForText(`Signed in as ${account.email}`);
assert((await tab.cookies()).some((cookie) => cookie.name === "session"), "signing in starts a session");
// @ts-expect-error: TypeScript does not know a top-level return.
return await tab.title();
