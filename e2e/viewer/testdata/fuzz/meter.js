// Counts what the viewer's modules spend, in bytes allocated and steps taken, so that no property depends on a clock.
// Overspending throws, which ends a loop that would hang the tab.
import { ArithmeticDecoder } from "/static/picture/arithmetic.js";
import { Surface } from "/static/picture/surface.js";

let left = Infinity;

function spend(amount) {
  if ((left -= amount) < 0) throw new Error("over budget");
}

/** Runs `work`, and throws if it spent more than the budget. */
export async function within(budget, work) {
  left = budget;
  try {
    const result = await work();
    spend(0);
    return result;
  } finally {
    left = Infinity;
  }
}

function meterCalls(owner, name, cost) {
  const original = owner[name];
  owner[name] = function (...call) {
    const result = original.apply(this, call);
    spend(cost(...call)); // a call that is refused costs nothing
    return result;
  };
}

function meterConstructor(name, cost) {
  window[name] = new Proxy(window[name], { construct: (target, call) => (spend(cost(...call)), new target(...call)) });
}

for (const { name, BYTES_PER_ELEMENT } of [Uint8Array, Int16Array, Int32Array]) {
  meterConstructor(name, (length) => (typeof length === "number" ? length * BYTES_PER_ELEMENT : 0));
}
meterConstructor("ImageData", (width, height) => (typeof width === "number" ? 4 * width * height : 0));
meterConstructor("Map", () => 64);
meterCalls(BigInt, "asUintN", (_, value) => (value >> 128n ? Infinity : 0));
meterCalls(ArithmeticDecoder.prototype, "flag", () => 4);
for (const name of ["readRows", "copy"]) meterCalls(Surface.prototype, name, ({ width, height }) => Math.max(0, width * height));
meterCalls(CanvasRenderingContext2D.prototype, "drawImage", (image) => 4 * (image.width ?? image.codedWidth) * (image.height ?? image.codedHeight));
