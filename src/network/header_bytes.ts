/** A header that is not ASCII reaches us either decoded as UTF-8, or with one character for each byte. */
import { asText } from "../base/text.ts";
import { fromBinary, utf8 } from "../evidence/redaction/encodings.ts";

const BEYOND_BYTES = /[^\0-\xff]/;

/** For the DevTools protocol, which sends a header as UTF-8. */
export function headerAsText(value: string): string {
  return BEYOND_BYTES.test(value) ? value : asText(fromBinary(value)) ?? value;
}

/** For `Headers`, which takes only bytes. */
export function headerAsBytes(value: string): string {
  return BEYOND_BYTES.test(value) ? utf8(value) : value;
}
