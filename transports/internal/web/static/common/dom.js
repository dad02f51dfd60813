export const touchScreen = matchMedia("(pointer: coarse)");

/**
 * The element that the page is known to have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} at ${selector}`);
  return found;
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export function element(selector, within = document) {
  return find(selector, HTMLElement, within);
}

/**
 * A fresh copy of a template's element.
 * @param {string} selector
 */
export function instantiate(selector) {
  const copy = document.importNode(find(selector, HTMLTemplateElement).content, true);
  return element("*", copy);
}

/**
 * Leaves equal text alone, so that a live region does not repeat itself.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * @param {string} selector
 * @param {() => void} action
 */
export function onClick(selector, action) {
  element(selector).addEventListener("click", action);
}

/**
 * Keeps the focus, and with it a soft keyboard, where it is.
 * @param {Element} target
 */
export function keepFocus(target) {
  target.addEventListener("mousedown", (event) => event.preventDefault());
}

/**
 * @param {Element} button
 * @param {boolean} pressed
 */
export function showPressed(button, pressed) {
  button.ariaPressed = String(pressed);
}

/** @param {string} style a sheet's text */
export function addStyle(style) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
