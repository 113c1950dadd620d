/** The members of an `APIRequestContext` that do more than forward a call. */
import type { Receiver } from "../../protocol/objects.ts";
import type { Members, Method, ScriptObjects } from "./objects.ts";

/** The oldest Node that runs a suite has no `blob.bytes()`. */
async function bytesOf(blob: Blob): Promise<Uint8Array> {
  return new Uint8Array(await blob.arrayBuffer());
}

type FetchOptions = Record<string, unknown> | undefined;
/** What `fs.createReadStream` gives. */
type FileStream = AsyncIterable<string | Uint8Array<ArrayBuffer>> & { path?: unknown };

function isStream(value: unknown): value is FileStream {
  return Symbol.asyncIterator in Object(value);
}

async function partOf(part: unknown): Promise<unknown> {
  if (part instanceof File) return { name: part.name, mimeType: part.type, buffer: await bytesOf(part) };
  if (!isStream(part)) return part;
  return { name: `${part.path ?? ""}`.split("/").at(-1), buffer: await bytesOf(new Blob(await Array.fromAsync(part))) };
}

/** The fields of a form that cannot cross to the host as they are. */
function oddFieldsOf(key: string, value: unknown): [string, unknown][] | undefined {
  if (value instanceof FormData) return [...value];
  const fields = key === "multipart" ? Object.entries(value ?? {}).filter(([, part]) => part !== undefined) : [];
  return fields.some(([, part]) => isStream(part)) ? fields : undefined;
}

/** Puts the kinds of object that cannot cross to the host as plain data. It is a promise only if there are some. */
function plainOptions(options: FetchOptions): FetchOptions | Promise<FetchOptions> {
  const entries = Object.entries(options ?? {});
  if (!entries.some(([key, value]) => value instanceof URLSearchParams || oddFieldsOf(key, value))) return options;
  const plain = async (key: string, value: unknown) => {
    const fields = oddFieldsOf(key, value);
    if (fields) return await Promise.all(fields.map(async ([name, part]) => [name, await partOf(part)]));
    return value instanceof URLSearchParams ? `${value}` : value;
  };
  return Promise.all(entries.map(async ([key, value]) => [key, await plain(key, value)])).then(Object.fromEntries);
}

export function apiMembers(objects: ScriptObjects, receiver: Receiver): Members {
  const fetching = (member: string) => (...args: [url: string | Record<string, Method>, options?: FetchOptions]) => {
    const [url, given] = args;
    const copied = typeof url === "object" && !(url instanceof URL) &&
      { method: url.method!(), headers: url.headers!(), data: url.postDataBuffer!() ?? undefined };
    const rest = copied || args.length > 1 ? [plainOptions(copied ? { ...copied, ...given } : given)] : [];
    return objects.call(receiver, member, [copied ? (url as Record<string, Method>).url!() : url, ...rest]);
  };
  return {
    ...Object.fromEntries(
      ["get", "head", "post", "put", "patch", "delete", "fetch"].map((name) => [name, fetching(name)]),
    ),
    [Symbol.asyncDispose]: () => objects.call(receiver, "dispose", []),
  };
}
