/** A US keyboard. */

const NAMED_KEY_CODES: Record<string, number | undefined> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
};

/** The characters of a key on a US keyboard, with its code and key code. */
const PUNCTUATION: [string, string, number][] = [
  [" ", "Space", 32],
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
];

/** A key that it lacks has no code. */
export function locate(key: string): [code: string, keyCode: number] {
  if (/^[a-z]$/i.test(key)) return [`Key${key.toUpperCase()}`, key.toUpperCase().charCodeAt(0)];
  if (/^F([1-9]|1[0-2])$/.test(key)) return [key, 111 + Number(key.slice(1))];
  const named = NAMED_KEY_CODES[key];
  if (typeof named === "number") return [/^(Shift|Control|Alt|Meta)$/.test(key) ? `${key}Left` : key, named];
  if (key.length !== 1) return ["", 0];
  const digit = Math.max("0123456789".indexOf(key), ")!@#$%^&*(".indexOf(key));
  if (digit >= 0) return [`Digit${digit}`, 48 + digit];
  const found = PUNCTUATION.find(([characters]) => characters.includes(key));
  return found ? [found[1], found[2]] : ["", 0];
}

export function needsShift(key: string): boolean {
  return /^[A-Z)!@#$%^&*(]$/.test(key) || PUNCTUATION.some(([characters]) => characters[1] === key);
}
