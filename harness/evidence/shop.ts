import { specFiles } from "../support/project.ts";

/** A project whose one spec depends on a file of every kind. */
export const SHOP = {
  "tabspec.json": { site: "public" },
  "public/index.html": `<h1>Shop</h1><p id=price></p><script src=app.js></script><script src=optional.js></script>`,
  "public/app.js":
    `fetch("price.json").then((r) => r.json()).then(({ cents }) => price.textContent = "Costs " + cents)`,
  "public/price.json": `{"cents":100,"unit":"each"}`,
  "user.json": { name: "a" },
  "helper.js": `export const path = "/";`,
  ...specFiles({
    shop: `import { path } from "../helper";
      const { name } = await read.json("user.json");
      const extra = await read("extra.txt").catch(() => "");
      await tab.goto(path);
      await tab.waitForText("Costs");
      return [name + extra, await tab.text("#price"), tab.url(), await tab.screenshot({ silent: true })];`,
    other: `await tab.screenshot({ save: "shots/blank.png", silent: true }); return params.n ?? 0`,
  }),
};
