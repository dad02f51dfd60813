// The buttons around the picture that are not about the lease.
import { element, onClick } from "../common/dom.js";
import { Modifier } from "../input/keysyms.js";

/**
 * Keeps the focus, and with it a soft keyboard, where it is.
 * @param {Element} target
 */
function keepFocus(target) {
  target.addEventListener("mousedown", (event) => event.preventDefault());
}

/**
 * @param {Element} button
 * @param {boolean} pressed
 */
export function showPressed(button, pressed) {
  button.ariaPressed = String(pressed);
}

/** @param {import("./viewport.js").Viewport} viewport */
export function attachViewTools(viewport) {
  keepFocus(element("#tools"));
  keepFocus(element("#toasts"));
  onClick("#zoom", () => viewport.toggle());
  element("#fullscreen").hidden = !document.fullscreenEnabled;
  // The whole page goes full screen, so that the chip and the reason stay in view.
  onClick("#fullscreen", () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()));
  document.addEventListener("fullscreenchange", () => showPressed(element("#fullscreen"), !!document.fullscreenElement));
  // iOS lays its keyboard over the page instead of shrinking it.
  const view = visualViewport;
  view?.addEventListener("resize", () => element("#app").style.setProperty("--height", `${view.height * view.scale}px`));
}

/**
 * @param {import("../input/controls.js").Controls} controls
 * @param {import("../input/keyboard.js").Keyboard} keyboard
 * @param {import("../input/field.js").Field} field
 */
export function attachKeyTools(controls, keyboard, field) {
  onClick("#physical", () => {
    keyboard.physical = !keyboard.physical;
    showPressed(element("#physical"), keyboard.physical);
  });
  onClick("#keys-button", () => {
    showPressed(element("#keys-button"), element("#app").classList.toggle("with-keys"));
  });
  attachSoftKeyboard(field);
  keepFocus(element("#keys"));
  for (const button of element("#keys").querySelectorAll("button")) {
    const { key } = button.dataset;
    button.addEventListener("click", () => {
      field.reset();
      if (key) controls.tap({ key, modifiers: 0 });
      else controls.latch(modifierOf(button));
    });
  }
}

/** @param {HTMLElement} button */
function modifierOf(button) {
  return Modifier[/** @type {keyof typeof Modifier} */ (button.dataset.modifier)];
}

/** @param {number} modifiers */
export function showLatched(modifiers) {
  for (const button of element("#keys").querySelectorAll("button")) {
    if (button.dataset.modifier) showPressed(button, (modifiers & modifierOf(button)) !== 0);
  }
}

/** @param {import("../input/field.js").Field} field */
function attachSoftKeyboard(field) {
  const touch = matchMedia("(pointer: coarse)").matches;
  const offer = (/** @type {boolean} */ soft) => {
    field.soft = soft;
    field.element.inputMode = touch && !soft ? "none" : "text";
    showPressed(element("#soft"), soft);
  };
  offer(false);
  field.element.addEventListener("blur", () => offer(false));
  onClick("#soft", () => {
    const wanted = !field.soft;
    field.element.blur();
    offer(wanted);
    field.element.focus();
  });
}
