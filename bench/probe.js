// Runs in a viewer's page. It acts as a person would, and records what reaches the canvas and when.

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */
/** @typedef {Rect & {at: number, pixels: Uint8ClampedArray}} Paint */

const readableLevels = 64;

/** @param {Rect} a @param {Rect} b */
function intersect(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  return { x, y, width: Math.min(a.x + a.width, b.x + b.width) - x, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

class Probe {
  dimmed = 0;
  /** @type {Paint[]} */
  #paints = [];
  #watched = { x: 0, y: 0, width: 0, height: 0 };
  #truth = new Uint8Array();
  #canvas;
  #keyboard;
  #context;

  /** @param {HTMLCanvasElement} canvas @param {HTMLElement} keyboard */
  constructor(canvas, keyboard) {
    [this.#canvas, this.#keyboard] = [canvas, keyboard];
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    // noVNC shows an update with the one and the built-in viewer with the other. Both end with the rectangle.
    for (const method of ["drawImage", "putImageData"]) {
      const draw = Reflect.get(this.#context, method).bind(this.#context);
      Reflect.set(this.#context, method, (/** @type {number[]} */ ...args) => {
        draw(...args);
        const [x, y, width, height] = args.slice(-4);
        this.#record({ x, y, width, height });
      });
    }
    const app = document.getElementById("app");
    let live = true;
    const judge = () => {
      if (live && app?.dataset.freshness !== "live") this.dimmed++;
      live = app?.dataset.freshness === "live";
    };
    if (app) new MutationObserver(judge).observe(app, { attributeFilter: ["data-freshness"] });
  }

  /** Starts a new record of a part of the canvas. @param {Rect} rect */
  watch(rect) {
    [this.#watched, this.#paints] = [rect, []];
    this.#record(rect);
  }

  /** @param {Rect} painted */
  #record(painted) {
    const [at, rect] = [performance.now(), intersect(painted, this.#watched)];
    if (rect.width <= 0 || rect.height <= 0) return;
    this.#paints.push({ ...rect, at, pixels: this.#context.getImageData(rect.x, rect.y, rect.width, rect.height).data });
  }

  /** @param {string} green the screen's true green channel, in base 64 */
  learn(green) {
    const text = atob(green);
    this.#truth = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) this.#truth[i] = text.charCodeAt(i);
  }

  /**
   * Since when under a share of a rectangle's pixels has been far from the truth, or 0 if that is not so now.
   * @param {Rect} rect @param {number} share
   */
  readableSince(rect, share) {
    const [wrong, truth, stride] = [new Uint8Array(rect.width * rect.height), this.#truth, this.#canvas.width];
    let [count, since] = [0, 0];
    for (const paint of this.#paints) {
      const part = intersect(paint, rect);
      for (let y = part.y; y < part.y + part.height; y++) {
        for (let x = part.x; x < part.x + part.width; x++) {
          const green = paint.pixels[4 * ((y - paint.y) * paint.width + x - paint.x) + 1];
          const [i, far] = [(y - rect.y) * rect.width + x - rect.x, Number(Math.abs(green - truth[y * stride + x]) > readableLevels)];
          count += far - wrong[i];
          wrong[i] = far;
        }
      }
      since = count < share * wrong.length ? since || paint.at : 0;
    }
    return since;
  }

  /** Presses keys in order, releases them, and returns when it began. @param {string[]} keys */
  press(...keys) {
    const at = performance.now();
    const send = (/** @type {string} */ type, /** @type {string} */ key) => {
      const code = key === "Control" ? "ControlLeft" : key.length === 1 ? `Key${key.toUpperCase()}` : key;
      const ctrlKey = keys.includes("Control") && (type === "keydown" || key !== "Control");
      this.#keyboard.dispatchEvent(new KeyboardEvent(type, { key, code, ctrlKey, bubbles: true, cancelable: true }));
    };
    for (const key of keys) send("keydown", key);
    for (const key of keys.reverse()) send("keyup", key);
    return at;
  }

  /** Returns when each letter was typed. @param {string} letters @param {number} period */
  async type(letters, period) {
    const times = [];
    for (const letter of letters) {
      times.push(this.press(letter));
      await sleep(period);
    }
    return times;
  }

  /** Turns the wheel five notches down, and returns when it began. */
  async wheel() {
    const [at, box] = [performance.now(), this.#canvas.getBoundingClientRect()];
    const where = { clientX: box.x + 0.625 * box.width, clientY: box.y + 0.555 * box.height };
    for (let notch = 0; notch < 5; notch++) {
      await sleep(at + 40 * notch - performance.now());
      this.#canvas.dispatchEvent(new WheelEvent("wheel", { ...where, deltaY: 120, bubbles: true, cancelable: true }));
    }
    return at;
  }
}

Reflect.set(window, "Probe", Probe);
