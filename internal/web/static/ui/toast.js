import { element, instantiate } from "../common/dom.js";

const lifetime = 6000;

/** @type {Map<string, {toast: HTMLElement, timer: number}>} */
const showing = new Map();

/**
 * Shows a passing message, which screen readers speak. A repeat only prolongs it.
 * @param {string} text
 * @param {{tone?: "info" | "warning", action?: {label: string, run(): void}}} options
 */
export function toast(text, { tone = "warning", action } = {}) {
  const earlier = showing.get(text);
  clearTimeout(earlier?.timer);
  const shown = earlier?.toast ?? element("#toasts").appendChild(instantiate("#toast"));
  showing.set(text, { toast: shown, timer: setTimeout(dismiss, lifetime, text) });
  if (earlier) return;
  shown.dataset.tone = tone;
  element("span", shown).textContent = text;
  const button = element("button", shown);
  button.hidden = !action;
  button.textContent = action?.label ?? "";
  button.onclick = () => {
    dismiss(text);
    action?.run();
  };
}

/** @param {string} text */
export function dismiss(text) {
  const shown = showing.get(text);
  clearTimeout(shown?.timer);
  shown?.toast.remove();
  showing.delete(text);
}
