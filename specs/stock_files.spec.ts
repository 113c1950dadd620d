// Uploads a workspace file, and checks a download against it.
const file = "fixtures/data/stock.csv";
const [, ...lines] = (await read(file)).trim().split("\n");

await tab.goto("/stock.html");
await tab.uploadFile("input[type=file]", file);
await tab.waitForText(`${lines.length} listed`);

await tab.click("text/Export as JSON");
const download = await tab.waitForDownload();
assert.equal(download.suggestedFilename(), "stock.json");

const stock = await download.json<{ product: string; packets: number }[]>();
assert.deepEqual(stock.map(({ product, packets }) => `${product},${packets}`), lines);
// @ts-expect-error: TypeScript does not know a top-level return.
return stock;
