// X keysyms for the browser's key names, and the US keyboard by position.

export const Modifier = Object.freeze({ shift: 1, control: 2, alt: 4, super: 8 });

/** @type {Record<string, number | undefined>} */
export const namedKeys = {
  Backspace: 0xff08,
  Tab: 0xff09,
  Enter: 0xff0d,
  Pause: 0xff13,
  Escape: 0xff1b,
  Home: 0xff50,
  ArrowLeft: 0xff51,
  ArrowUp: 0xff52,
  ArrowRight: 0xff53,
  ArrowDown: 0xff54,
  PageUp: 0xff55,
  PageDown: 0xff56,
  End: 0xff57,
  PrintScreen: 0xff61,
  Insert: 0xff63,
  ContextMenu: 0xff67,
  Delete: 0xffff,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`F${i + 1}`, 0xffbe + i])),
};

/** @type {Record<string, string | undefined>} each key's plain and shifted character */
const usKeys = {
  Backquote: "`~",
  Minus: "-_",
  Equal: "=+",
  BracketLeft: "[{",
  BracketRight: "]}",
  Backslash: "\\|",
  Semicolon: ";:",
  Quote: "'\"",
  Comma: ",<",
  Period: ".>",
  Slash: "/?",
  IntlBackslash: "<>",
  Space: "  ",
  ...Object.fromEntries([...")!@#$%^&*("].map((symbol, digit) => [`Digit${digit}`, digit + symbol])),
  ...Object.fromEntries([..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((upper) => [`Key${upper}`, upper.toLowerCase() + upper])),
};

/**
 * What a US keyboard has where this key was pressed.
 * @param {KeyboardEvent} event
 */
export function usCharacter({ code, shiftKey }) {
  return usKeys[code]?.[shiftKey ? 1 : 0];
}

/**
 * The keysym of a named key or of one character.
 * @param {string} key
 */
export function keysymOf(key) {
  const point = key.codePointAt(0) ?? 0;
  return namedKeys[key] ?? (point <= 0xff ? point : 0x01000000 + point);
}
