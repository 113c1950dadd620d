/** The options `proxy` and `ignoreHTTPSErrors`, for pages and for requests outside them. */
import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startPlainServer, startProxy, startSelfSigned } from "./plain_servers.ts";

const PRELUDE = `import { expect, test } from "tabspec";
  const textOf = async (response) => (await response).text();`;
const REFUSED = "the secure connection failed";

Deno.test("a self-signed certificate is refused, unless ignoreHTTPSErrors is set", async () => {
  using project = createProject();
  await using server = await startSelfSigned(project.tmp);
  project.write({
    "tabspec.json": { baseUrl: server.origin },
    ...specFiles({
      script: `await tab.route("/", async (route) => route.fulfill({ response: await route.fetch() }), { times: 1 });
        await tab.goto("/");
        await tab.goto("/again");
        return await tab.text("body")`,
      client: `${PRELUDE} test.use({ userAgent: "another option" });
        test("t", async ({ request }) => expect(await textOf(request.get("/"))).toBe("Secure"))`,
      option: `${PRELUDE}
        test("is off at first, and can be on for one request", async ({ page, request }) => {
          const response = await request.get("/", { ignoreHTTPSErrors: true });
          expect(await response.securityDetails()).toMatchObject({ subjectName: "shop.test" });
          expect(response.timing().secureConnectionStart).toBeGreaterThanOrEqual(0);
          for (const client of [request, page.request]) await expect(client.get("/")).rejects.toThrow("${REFUSED}");
          await expect(page.goto("/")).rejects.toThrow("${REFUSED}");
        });
        test.describe(() => {
          test.use({ ignoreHTTPSErrors: true });
          test("is on", async ({ page, request, playwright }) => {
            for (const asked of [page.goto("/"), request.get("/"), page.request.get("/")]) {
              expect(await textOf(asked)).toBe("Secure");
            }
            const strict = await playwright.request.newContext({ ignoreHTTPSErrors: false });
            await expect(strict.get("/")).rejects.toThrow("${REFUSED}");
          });
        })`,
    }),
  });
  const strict = await runSpecs(project, []);
  for (const name of ["script", "specs/client.spec.ts > t"]) assertFailed(strict.spec(name), new RegExp(REFUSED));
  const options = strict.record.specs.filter(({ id }) => id.startsWith("specs/option"));
  assert.equal(options.length, 2);
  for (const spec of options) assertPassed(spec);

  const ignoring = await runSpecs(project, ["specs/script.spec.ts", "specs/client.spec.ts", "--ignore-https-errors"]);
  assertExit(ignoring, 0);
  assertPassed(ignoring.spec("script"), "Secure");
  assertExit(await runSpecs(project, ["specs/client.spec.ts"], { env: { DENO_CERT: `${project.tmp}/cert.pem` } }), 0);
});

Deno.test("a proxy gets the requests of pages and of API clients, but for the hosts that bypass it", async () => {
  using project = createProject();
  await using plain = await startPlainServer({ "/": (response) => response.end("Direct") });
  await using secure = await startSelfSigned(project.tmp);
  await using proxy = await startProxy("ada:sesame", secure.origin);
  project.write(specFiles({
    proxied: `${PRELUDE}
      const proxy = { server: "${proxy.origin}", username: "ada", password: "sesame" };
      test.use({ proxy, ignoreHTTPSErrors: true });
      const answers = async ({ page, request }, url) =>
        [await textOf(page.goto(url)), await textOf(page.request.get(url)), await textOf(request.get(url))];
      test("carries http and https", async ({ page, request }) => {
        expect(await answers({ page, request }, "${plain.origin}")).toEqual(Array(3).fill("Proxied ${plain.origin}/"));
        expect(await answers({ page, request }, "${secure.origin}")).toEqual(Array(3).fill("Secure"));
      });
      test("wants the right password, and none for SOCKS", async ({ playwright, browser }) => {
        const stranger = await playwright.request.newContext({ proxy: { ...proxy, password: "wrong" } });
        expect((await stranger.get("${plain.origin}")).status()).toBe(407);
        const socks = { ...proxy, server: proxy.server.replace("http", "socks5") };
        await expect(browser.newContext({ proxy: socks })).rejects.toThrow("cannot sign in to a SOCKS proxy");
      });
      test.describe(() => {
        test.use({ proxy: { ...proxy, bypass: ".shop.test, 127.0.0.1" } });
        test("is bypassed", async ({ page, request }) => {
          expect(await answers({ page, request }, "${plain.origin}")).toEqual(Array(3).fill("Direct"));
        });
      })`,
  }));
  const { record: { specs } } = await runSpecs(project, []);
  assert.equal(specs.length, 3);
  for (const spec of specs) assertPassed(spec);
  assert(proxy.tunnels.length >= 3, `${proxy.tunnels.length} tunnels`);
});

Deno.test("an API request without a proxy of its own takes the environment's", async () => {
  using project = createProject();
  await using plain = await startPlainServer({ "/": (response) => response.end("Direct") });
  await using proxy = await startProxy("ada:sesame", plain.origin);
  project.write(specFiles({
    client: `${PRELUDE} test("t", async ({ request }) => {
      expect(await textOf(request.get("${plain.origin.replace("127.0.0.1", "localhost")}"))).toMatch(/^Proxied/);
      expect(await textOf(request.get("${plain.origin}"))).toBe("Direct");
    })`,
  }));
  const env = { http_proxy: proxy.origin.replace("//", "//ada:sesame@"), no_proxy: "127.0.0.1" };
  assertExit(await runSpecs(project, [], { env }), 0);
});
