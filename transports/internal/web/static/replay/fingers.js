/**
 * @typedef {{x: number, y: number}} Point of the page
 *
 * @typedef {object} Listener
 * @property {(at: Point, by: Point) => void} [dragged] by one finger or the mouse
 * @property {(factor: number, around: Point, by: Point) => void} pinched
 * @property {(at: Point, again: boolean) => void} [tapped] again, if it is the second of a double tap or click
 */

const slop = 5;
const [doubleTapTime, doubleTapReach] = [400, 30];

const distance = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Tells taps, drags and pinches apart.
 * @param {HTMLElement} target
 * @param {Listener} listener
 */
export function followFingers(target, { dragged, pinched, tapped }) {
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  /** @type {"tap" | "drag" | "pinch"} a pinch lasts until every finger is up */
  let gesture = "tap";
  let lastTap = { x: 0, y: 0, time: -Infinity };

  target.addEventListener("pointerdown", ({ pointerId, button, x, y }) => {
    if (button !== 0) return;
    target.setPointerCapture(pointerId);
    fingers.set(pointerId, { x, y });
    gesture = fingers.size === 1 ? "tap" : "pinch";
  });
  target.addEventListener("pointermove", ({ pointerId, x, y }) => {
    const [from, to] = [fingers.get(pointerId), { x, y }];
    if (!from || (gesture === "tap" && distance(from, to) < slop)) return;
    fingers.set(pointerId, to);
    const other = [...fingers.values()].find((finger) => finger !== to);
    if (gesture !== "pinch") {
      gesture = "drag";
      dragged?.(to, { x: x - from.x, y: y - from.y });
    } else if (other) {
      const middle = { x: (x + other.x) / 2, y: (y + other.y) / 2 };
      pinched((distance(to, other) || 1) / (distance(from, other) || 1), middle, { x: (x - from.x) / 2, y: (y - from.y) / 2 });
    }
  });
  target.addEventListener("pointerup", ({ pointerId, x, y, timeStamp: time }) => {
    if (!fingers.delete(pointerId) || gesture !== "tap") return;
    const again = time - lastTap.time < doubleTapTime && distance(lastTap, { x, y }) < doubleTapReach;
    lastTap = { x, y, time: again ? -Infinity : time };
    tapped?.({ x, y }, again);
  });
  target.addEventListener("pointercancel", ({ pointerId }) => fingers.delete(pointerId));
}

/**
 * The factor by which a turn of the wheel zooms. A touchpad's pinch comes as small turns with Ctrl.
 * @param {WheelEvent} event
 */
export function wheelZoom({ deltaY, ctrlKey }) {
  return Math.exp(-Math.max(-100, Math.min(100, deltaY * (ctrlKey ? 3 : 1))) / 250);
}
