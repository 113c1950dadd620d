export function isInCi(): boolean {
  return !/^(|0|false)$/i.test(Deno.env.get("CI") ?? "");
}
