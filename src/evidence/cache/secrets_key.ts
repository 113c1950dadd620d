/** What stands for the secrets in a cache key. */
import { scrypt } from "node:crypto";
import * as z from "zod";
import type { Secrets } from "../redaction/secrets.ts";
import type { CacheStore } from "./store.ts";

/** 32 MiB and about a tenth of a second for each guess, and once for a run. */
const COST = { N: 2 ** 15, r: 8, p: 1, maxmem: 2 ** 26 };

/** A slow hash, salted for this cache. Of two runs that make the salt at once, one only misses next time. */
export async function secretsKey(secrets: Secrets, store: CacheStore): Promise<string> {
  let salt = await store.get("salts", "secrets", z.string());
  if (!salt) await store.set("salts", "secrets", salt = crypto.randomUUID()).catch(() => {});
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const values = JSON.stringify([...secrets].sort());
  scrypt(values, salt, 32, COST, (error, key) => error ? reject(error) : resolve(key.toString("hex")));
  return await promise;
}
