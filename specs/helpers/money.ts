/** A product, as /api/products.json lists it. */
export interface Product {
  name: string;
  kind: string;
  cents: number;
  inStock: boolean;
}

/** What these products cost together, written as the shop writes it. */
export function priceOf(products: Product[]): string {
  const cents = products.reduce((sum, product) => sum + product.cents, 0);
  return `€${(cents / 100).toFixed(2)}`;
}
