/** The keys of a US keyboard, by their `code` and by what they type. */

export interface KeyDefinition {
  key: string;
  code?: string;
  keyCode?: number;
  /** What `key` becomes under Shift. */
  shiftKey?: string;
  text?: string;
  location?: number;
}

const [LEFT, RIGHT, NUMBER_PAD, PHONE] = [1, 2, 3, 4];

/** Keys whose `code` is their `key`, with their key codes. */
// deno-fmt-ignore
const NAMED = {
  Power: 0, Eject: 0, Help: 6, Backspace: 8, Tab: 9, Pause: 19, CapsLock: 20, Escape: 27, Convert: 28, NonConvert: 29,
  PageUp: 33, PageDown: 34, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Select: 41,
  PrintScreen: 44, Insert: 45, Delete: 46, ContextMenu: 93, NumLock: 144, ScrollLock: 145, AudioVolumeMute: 173,
  AudioVolumeDown: 174, AudioVolumeUp: 175, MediaTrackNext: 176, MediaTrackPrevious: 177, MediaStop: 178,
  MediaPlayPause: 179, AltGraph: 225,
};
const WITHOUT_CODE = {
  Accept: 30,
  ModeChange: 31,
  Print: 42,
  Attn: 246,
  ExSel: 248,
  EraseEof: 249,
  Play: 250,
  ZoomOut: 251,
};
const ON_PHONES = { SoftLeft: 0, SoftRight: 0, Camera: 44, Call: 0, EndCall: 95, VolumeDown: 182, VolumeUp: 183 };
const MODIFIERS = { Shift: 16, Control: 17, Alt: 18, Meta: 91 };

/** By `code`: the key code, the `key`, and that under Shift. */
type Keys = Record<string, [number, string, string?]>;

// deno-fmt-ignore
const MAIN_BLOCK: Keys = {
  Abort: [3, "Cancel"], Space: [32, " "], Open: [43, "Execute"], Props: [247, "CrSel"],
  Semicolon: [186, ";", ":"], Equal: [187, "=", "+"], Comma: [188, ",", "<"], Minus: [189, "-", "_"],
  Period: [190, ".", ">"], Slash: [191, "/", "?"], Backquote: [192, "`", "~"], BracketLeft: [219, "[", "{"],
  Backslash: [220, "\\", "|"], BracketRight: [221, "]", "}"], Quote: [222, "'", '"'],
};
/** With Num Lock off. */
// deno-fmt-ignore
const PAD: Keys = {
  Numpad0: [45, "Insert", "0"], Numpad1: [35, "End", "1"], Numpad2: [40, "ArrowDown", "2"],
  Numpad3: [34, "PageDown", "3"], Numpad4: [37, "ArrowLeft", "4"], Numpad5: [12, "Clear", "5"],
  Numpad6: [39, "ArrowRight", "6"], Numpad7: [36, "Home", "7"], Numpad8: [38, "ArrowUp", "8"],
  Numpad9: [33, "PageUp", "9"], NumpadDecimal: [46, "\0", "."], NumpadMultiply: [106, "*"], NumpadAdd: [107, "+"],
  NumpadSubtract: [109, "-"], NumpadDivide: [111, "/"], NumpadEqual: [187, "="],
};

/** Where two keys type the same, the earlier is meant. */
function* allKeys(): Generator<KeyDefinition> {
  const listed = (keys: Keys, location?: number) =>
    Object.entries(keys).map(([code, [keyCode, key, shiftKey]]) => ({ code, keyCode, key, shiftKey, location }));
  yield { code: "Enter", key: "Enter", keyCode: 13, text: "\r" };
  yield { code: "NumpadEnter", key: "Enter", keyCode: 13, text: "\r", location: NUMBER_PAD };
  for (const [key, keyCode] of Object.entries(NAMED)) yield { code: key, key, keyCode };
  for (const [key, keyCode] of Object.entries(MODIFIERS)) {
    yield { code: `${key}Left`, key, keyCode, location: LEFT };
    yield { code: `${key}Right`, key, keyCode: key === "Meta" ? keyCode + 1 : keyCode, location: RIGHT };
  }
  for (const [n, shiftKey] of [...")!@#$%^&*("].entries()) {
    yield { code: `Digit${n}`, key: `${n}`, keyCode: 48 + n, shiftKey };
  }
  for (const shiftKey of "ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
    yield { code: `Key${shiftKey}`, key: shiftKey.toLowerCase(), keyCode: shiftKey.charCodeAt(0), shiftKey };
  }
  for (let n = 1; n <= 24; n++) yield { code: `F${n}`, key: `F${n}`, keyCode: 111 + n };
  yield* listed(MAIN_BLOCK);
  yield* listed(PAD, NUMBER_PAD);
  for (const [key, keyCode] of Object.entries(WITHOUT_CODE)) yield { key, keyCode };
  for (const [key, keyCode] of Object.entries(ON_PHONES)) yield { code: key, key, keyCode, location: PHONE };
}

function layOut(): Map<string, KeyDefinition> {
  const layout = new Map<string, KeyDefinition>();
  for (const definition of allKeys()) {
    if (definition.code) layout.set(definition.code, definition);
    for (const key of [definition.key, definition.shiftKey]) {
      if (key && !layout.has(key)) layout.set(key, { ...definition, key, shiftKey: undefined });
    }
  }
  return layout.set("\r", layout.get("Enter")!).set("\n", layout.get("Enter")!);
}

export const LAYOUT: ReadonlyMap<string, KeyDefinition> = layOut();
