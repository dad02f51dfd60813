// What must hold of a picture message, however damaged.
import { Reader } from "/static/link/protocol.js";
import { Pictures } from "/static/picture/pictures.js";
import { Surface } from "/static/picture/surface.js";
import { bigEndian, join } from "./damage.js";
import { parsePicture } from "./layout.js";
import { within } from "./meter.js";
import { must, refusal } from "./verdict.js";

const canvas = document.createElement("canvas");
const surface = new Surface(canvas, { resized() {}, cursor() {} });

/** The number is above those of any prelude, unless one is given. */
export function pictureOf(operations, after = [], seq = 200) {
  return join([[1], bigEndian(seq, 4), [after.length], ...after.map((earlier) => bigEndian(earlier, 4)), ...operations]);
}

/**
 * Sends a message in a new session, and throws if a property does not hold.
 * @param {Uint8Array[]} prelude operations to send first, each as a picture
 * @param {Uint8Array} message
 * @returns {Promise<"applied" | "refused" | "repeated">}
 */
export async function tryPicture(prelude, message) {
  const [painted, errors] = [[], []];
  const pictures = new Pictures(surface, { painted: (seq) => painted.push(seq), failed: (error) => errors.push(error) });
  const send = (bytes) => pictures.receive(new Reader(bytes.slice(1).buffer));
  for (const [i, operation] of prelude.entries()) await send(pictureOf([operation], [], i + 1));
  must(painted.length === prelude.length, `the prelude failed: ${errors}`);
  const picture = parsePicture(message);
  for (const earlier of picture.after) if (earlier < picture.seq) await send(pictureOf([], [], earlier));
  const repeated = picture.seq === 0 || painted.includes(picture.seq);
  const pixels = markPixels();

  const finished = within(budgetFor(message, picture), () => send(message));
  const endless = !repeated && picture.after.some((earlier) => earlier >= picture.seq);
  await (endless ? Promise.race([finished, new Promise((resolve) => setTimeout(resolve))]) : finished);
  pictures.stop();
  const applied = !repeated && painted.includes(picture.seq);
  must(errors.length + applied === (repeated ? 0 : 1), "neither applied nor refused");
  if (applied) must(picture.whole, "a malformed message was acknowledged");
  if (!picture.operations.some(({ size }) => size)) checkPixels(pixels, picture, applied);
  if (applied) return "applied";
  return repeated ? "repeated" : refusal(errors[0]);
}

/** Each operation may go over the screen a few times, and each byte may stand for as much as deflate can pack in it. */
function budgetFor(message, { operations }) {
  const sizes = operations.map(({ size }) => size).filter((size) => size && Math.max(size.width, size.height) <= 8192);
  const screen = Math.max(...[canvas, ...sizes].map(({ width, height }) => width * height));
  return 12 * screen * (operations.length + 1) + 1032 * message.length;
}

/** Gives each pixel its own index, which no opaque colour equals. */
function markPixels() {
  let screen;
  surface.readRows({ x: 0, y: 0, width: 1, height: 1 }, (pixels) => (screen = pixels));
  surface.present(); // or that read would count towards the next picture
  mark(screen, 0, screen.length);
  return screen;
}

function checkPixels(pixels, { operations }, applied) {
  const { width, height } = canvas;
  const inside = (r) => (r.clipped ? r.x < width && r.y < height : r.x + r.width <= width && r.y + r.height <= height);
  const rects = operations.flatMap(({ paints }) => paints);
  let opaque = true;
  for (const rect of rects) eachRow(rect, (from, to) => (opaque &&= allOpaque(pixels, from, to)));
  for (const rect of rects) eachRow(rect, (from, to) => mark(pixels, from, to));
  let i = 0;
  while (pixels[i] === i) i++;
  must(i === pixels.length, "painted outside its rectangles");
  if (!applied) return;
  must(operations.every(({ paints, reads }) => [...paints, ...reads].every(inside)), "acknowledged, though it leaves the screen");
  must(opaque || operations.some(({ moves }) => moves), "acknowledged with pixels left unpainted");
}

function mark(pixels, from, to) {
  for (let i = from; i < to; i++) pixels[i] = i;
}

function allOpaque(pixels, from, to) {
  while (from < to && pixels[from] >> 24 === -1) from++;
  return from >= to;
}

function eachRow({ x, y, width, height }, visit) {
  const right = Math.min(x + width, canvas.width);
  for (let row = y; row < Math.min(y + height, canvas.height); row++) visit(row * canvas.width + x, row * canvas.width + right);
}
