// What a key press means, on any layout and platform.
import { Modifier, namedKeys, usCharacter } from "./keysyms.js";

const apple = /Mac|iPhone|iPad/.test(navigator.platform);

/**
 * A chord is a key tapped under modifiers; text is typed as it stands.
 * @typedef {{key: string, modifiers: number} | {text: string}} Stroke
 */

/**
 * The modifiers as the screen should see them. On a Mac, Cmd is Ctrl.
 * @param {KeyboardEvent | MouseEvent} event
 */
export function modifiersOf({ shiftKey, ctrlKey, altKey, metaKey }) {
  const control = ctrlKey || (apple && metaKey);
  return (
    (shiftKey ? Modifier.shift : 0) |
    (control ? Modifier.control : 0) |
    (altKey ? Modifier.alt : 0) |
    (metaKey && !apple ? Modifier.super : 0)
  );
}

/**
 * @param {KeyboardEvent} event
 * @param {boolean} altGraph whether AltGr is held
 * @returns {Stroke | null} null for a key that types nothing by itself
 */
export function strokeOf(event, altGraph) {
  const { key } = event;
  const modifiers = modifiersOf(event);
  if (key in namedKeys) return { key, modifiers: altGraph && !apple ? modifiers & Modifier.shift : modifiers };
  const character = [...key].length === 1;
  if (!(modifiers & ~Modifier.shift) || choosesCharacter(event, modifiers, altGraph)) {
    // Shift+Space scrolls back, which plain text would lose.
    if (key === " " && modifiers === Modifier.shift) return { key, modifiers };
    return character ? { text: key } : null;
  }
  // Shortcuts go by the letter where it is a Latin one, and otherwise by position. CapsLock has no say.
  const shortcut = /^[ -~]$/.test(key) ? key : (character || key === "Dead") && usCharacter(event);
  return shortcut ? { key: event.shiftKey ? shortcut.toUpperCase() : shortcut.toLowerCase(), modifiers } : null;
}

/**
 * Whether the modifiers pick a character rather than make a shortcut: AltGr, a
 * Mac's Option, or the Ctrl+Alt that Windows takes for AltGr.
 * @param {KeyboardEvent} event
 * @param {number} modifiers
 * @param {boolean} altGraph
 */
function choosesCharacter(event, modifiers, altGraph) {
  const held = modifiers & ~Modifier.shift;
  if (apple) return held === Modifier.alt;
  if (altGraph) return true;
  const symbol = /^[^\p{L}\d]$|^µ$/u.test(event.key);
  return held === (Modifier.control | Modifier.alt) && symbol && event.key !== usCharacter(event);
}

/**
 * The stroke of the US key in the same position.
 * @param {KeyboardEvent} event
 * @returns {Stroke | null}
 */
export function physicalStrokeOf(event) {
  const key = usCharacter(event);
  return key ? { key, modifiers: modifiersOf(event) } : strokeOf(event, false);
}
