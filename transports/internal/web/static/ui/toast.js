import { element, instantiate } from "../common/dom.js";

const lifetime = 6000;

/** @type {Map<string, {toast: HTMLElement, timer: number}>} */
const showing = new Map();

/**
 * Shows a message, which screen readers speak. A repeat only prolongs it.
 * @param {string} text
 * @param {{tone?: "info" | "warning", actions?: Record<string, () => unknown>, lasting?: boolean}} options
 *   `actions` are buttons by their labels; a `lasting` message stays until one is pressed, or it is dismissed
 */
export function toast(text, { tone = "warning", actions = {}, lasting = false } = {}) {
  const earlier = showing.get(text);
  clearTimeout(earlier?.timer);
  const shown = earlier?.toast ?? element("#toasts").appendChild(instantiate("#toast"));
  showing.set(text, { toast: shown, timer: lasting ? 0 : setTimeout(dismiss, lifetime, text) });
  if (earlier) return;
  shown.dataset.tone = tone;
  element("span", shown).textContent = text;
  for (const [label, run] of Object.entries(actions)) {
    element("div", shown).appendChild(Object.assign(document.createElement("button"), { textContent: label })).onclick = () => {
      dismiss(text);
      run();
    };
  }
}

export function dismissAll() {
  for (const text of showing.keys()) dismiss(text);
}

/** @param {string} text */
export function dismiss(text) {
  const shown = showing.get(text);
  clearTimeout(shown?.timer);
  shown?.toast.remove();
  showing.delete(text);
}
