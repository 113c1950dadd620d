/** What an API request sends, from its `data`, `form` or `multipart`. */
import { lookup } from "mrmime";
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import { filePayload } from "./uploads.ts";

const field = z.union([z.string(), z.number(), z.boolean()]).transform(String);

/** As an object, whose undefined values are left out, or as pairs if a name comes twice. */
function fieldsOf<Value extends z.ZodType>(value: Value) {
  type Pair = [string, z.output<Value>];
  return z.union([
    z.array(z.tuple([z.string(), value])).transform((pairs) => pairs as Pair[]),
    z.record(z.string(), value.optional())
      .transform((all) => Object.entries(all).filter((pair): pair is Pair => pair[1] !== undefined)),
  ]);
}

export const fields = fieldsOf(field);

export const CONTENT = {
  data: z.unknown().refine((data) => !(data instanceof ScriptFunction), "expected text, bytes or JSON").optional(),
  form: fields.optional(),
  multipart: fieldsOf(z.union([field, filePayload.partial({ mimeType: true })])).optional(),
};

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param declared The content type that the request's headers give. */
export async function bodyOf(
  { data, form, multipart }: z.output<z.ZodObject<typeof CONTENT>>,
  declared?: string,
): Promise<{ body: Uint8Array; type: string } | undefined> {
  if ([data, form, multipart].filter((one) => one !== undefined).length > 1) {
    throw new TabspecError("it takes only one of data, form and multipart");
  }
  const encoded = (text: string, type: string) => ({ body: new TextEncoder().encode(text), type });
  if (form) return encoded(`${new URLSearchParams(form)}`, "application/x-www-form-urlencoded");
  if (multipart) {
    const parts = new FormData();
    for (const [name, part] of multipart) {
      parts.append(
        name,
        typeof part === "string"
          ? part
          : new File([new Uint8Array(part.buffer)], part.name, { type: part.mimeType ?? lookup(part.name) }),
      );
    }
    const whole = new Response(parts);
    return { type: whole.headers.get("content-type")!, body: await whole.bytes() };
  }
  if (data === undefined) return undefined;
  if (data instanceof Uint8Array) return { body: data, type: "application/octet-stream" };
  const isVerbatim = typeof data === "string" && (declared !== "application/json" || isJson(data));
  return isVerbatim ? encoded(data, "application/octet-stream") : encoded(JSON.stringify(data), "application/json");
}
