// An imported TypeScript helper, a response as the source of truth, and localStorage across a reload.
import { priceOf, type Product } from "./helpers/money.ts";

const listing = tab.waitForResponse("/api/products.json");
await tab.goto("/catalog.html");
const products: Product[] = await (await listing).json();

const herbs = products.filter((product) => product.kind === "Herb");
for (const herb of herbs) await tab.click(`text/Add ${herb.name}`);
assert.deepEqual(JSON.parse(await tab.localStorage.getItem("basket") ?? "[]"), ["Basil", "Dill"]);

await tab.reload();
await tab.waitForText(`2 in the basket, ${priceOf(herbs)}`);

await tab.localStorage.clear();
await tab.reload();
await tab.waitForText("0 in the basket");
