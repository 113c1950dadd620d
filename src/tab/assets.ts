/** The types of request that bring parts of an application, as against its pages and data. */
const ASSET_TYPES: readonly string[] = ["script", "stylesheet", "font", "image"];

export function isAsset({ type }: { type: string }): boolean {
  return ASSET_TYPES.includes(type);
}
