// The form workload in plain puppeteer, with no runner, sandbox or record: <browser> <base URL> <specs> <tabs>
import assert from "node:assert/strict";
import process from "node:process";
import puppeteer from "puppeteer-core";

const [executablePath, baseUrl, count, tabs] = process.argv.slice(2);
const args = process.getuid() === 0 ? ["--no-sandbox"] : [];
const defaultViewport = { width: 1280, height: 720 };
const browser = await puppeteer.launch({ executablePath, headless: "shell", pipe: true, args, defaultViewport });

async function runSpec(n) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  await page.goto(`${baseUrl}bench/form.html`);
  await page.locator("#name").fill(`User ${n}`);
  await page.locator("#email").fill(`user${n}@example.test`);
  await page.click("#terms");
  const [response] = await Promise.all([page.waitForResponse(`${baseUrl}api/sign-up`), page.click("#submit")]);
  assert.equal((await response.json()).ok, true);
  await page.waitForFunction(
    (text) => document.querySelector("#result").textContent === text,
    {},
    `Welcome, User ${n}`,
  );
  for (let i = 0; i < 5; i++) await page.click("#more");
  assert.equal(await page.$$eval("#items li", (items) => items.length), 5);
  await page.screenshot();
  await context.close();
}

let next = 0;
await Promise.all(Array.from({ length: Number(tabs) }, async () => {
  while (next < Number(count)) await runSpec(next++);
}));
await browser.close();
