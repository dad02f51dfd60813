// A gesture belongs to whatever it began on. A button that closes its dialog, or gives way to its opposite, leaves
// something else under the pointer or in focus, which must not get the rest of a double click or of a held key.

// Browsers do not count the taps of a finger or a pen in time, so a double tap is told by these milliseconds and CSS pixels.
const doubleTapTime = 500;
const doubleTapReach = 30;
const restOfPress = /** @type {const} */ (["mousedown", "mouseup", "click", "auxclick", "dblclick", "contextmenu"]);

/**
 * Stops, before any other listener sees it, input that has strayed from where its gesture began.
 * @param {string} desktop selects the elements that pass input on to the screen, if the page has any
 */
export function guardGestures(desktop = ":not(*)") {
  guardPresses(desktop);
  guardKeys(desktop);
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * @param {EventTarget | null} target
 * @param {string} selector
 */
function within(target, selector) {
  return target instanceof Element ? target.closest(selector) : null;
}

function openPanel() {
  return /** @type {HTMLElement | null} */ (document.querySelector("[popover]:popover-open"));
}

/** @param {string} desktop */
function guardPresses(desktop) {
  /** @type {EventTarget | null} what the first press of the series was for */
  let owner = null;
  let astray = false;
  let tapping = false;
  let lastTap = { x: 0, y: 0, time: -Infinity };

  const controlOf = (/** @type {EventTarget | null} */ target) => within(target, `${desktop}, button, a, label`) ?? target;
  // Quick taps on neighbouring buttons are separate presses, so the first must also have changed what is there.
  const tappedAgain = (/** @type {PointerEvent} */ { clientX: x, clientY: y, timeStamp: time }) =>
    time - lastTap.time < doubleTapTime &&
    Math.hypot(x - lastTap.x, y - lastTap.y) < doubleTapReach &&
    controlOf(document.elementFromPoint(lastTap.x, lastTap.y)) !== owner;
  /**
   * @param {Event} event
   * @param {boolean} repeated
   */
  const press = (event, repeated) => {
    const panel = within(event.target, desktop) && openPanel();
    const target = controlOf(event.target);
    if (!repeated) owner = panel ?? target;
    panel?.hidePopover();
    astray = target !== owner;
    if (astray) swallow(event);
  };
  addEventListener("pointerdown", (event) => {
    tapping = event.pointerType === "touch" || event.pointerType === "pen";
    astray = false;
    if (tapping) press(event, tappedAgain(event));
  }, true);
  addEventListener("pointerup", ({ clientX: x, clientY: y, timeStamp: time }) => tapping && (lastTap = { x, y, time }), true);
  // Only this event has the system's own count of clicks.
  addEventListener("mousedown", (event) => tapping || press(event, event.detail > 1), true);
  // A click with no count comes from a key or a screen reader.
  const swallowIfAstray = (/** @type {MouseEvent} */ event) => astray && (event.type !== "click" || event.detail > 0) && swallow(event);
  for (const type of restOfPress) addEventListener(type, swallowIfAstray, true);
}

/** @param {string} desktop */
function guardKeys(desktop) {
  /** @type {Map<string, EventTarget | null>} what had the focus when each key went down */
  const owners = new Map();
  addEventListener("keydown", (event) => {
    const [key, onDesktop] = [event.code || event.key, within(event.target, desktop)];
    if (!event.repeat) {
      const panel = event.key === "Escape" && onDesktop ? openPanel() : null;
      owners.set(key, panel ?? event.target);
      panel?.hidePopover();
    }
    const walking = event.key === "Tab" && !onDesktop;
    const pressingAgain = event.repeat && event.key === "Enter" && within(event.target, "button, a");
    if (pressingAgain || (owners.get(key) !== event.target && !walking)) swallow(event);
  }, true);
  addEventListener("keyup", ({ code, key }) => owners.delete(code || key), true);
}
