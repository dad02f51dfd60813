// Checks the headers of lossy pictures, since a browser allocates whatever size they claim.
import { Reader } from "../link/protocol.js";

/** @typedef {import("./surface.js").Rect} Rect */

// Above the relay's largest, which is a frame of a film: maxPixels in relay/internal/film.
const maxPixels = 2 << 20;
const [startOfImage, startOfFrame] = [0xffd8, 0xffc0];
/** JFIF's own, the quantisers and the Huffman tables. */
const segmentsBeforeFrame = [0xffe0, 0xffdb, 0xffc4];
const jpegHeaderBytes = 1024;
const webpHeaderBytes = 20;

/**
 * A picture may be stretched, but is never larger than its place.
 * @param {number} width
 * @param {number} height
 * @param {Rect} rect
 */
function checkSize(width, height, rect) {
  if (width * height === 0 || width * height > maxPixels || width > rect.width || height > rect.height) {
    throw new Error(`picture: an image of ${width}x${height} does not fit ${rect.width}x${rect.height}`);
  }
}

/**
 * @param {Uint8Array} file
 * @param {Rect} rect
 */
export function checkJPEG(file, rect) {
  const reader = new Reader(file.slice(0, jpegHeaderBytes).buffer);
  if (reader.u16() !== startOfImage) throw new Error("picture: not a JPEG");
  for (let marker = reader.u16(); marker !== startOfFrame; marker = reader.u16()) {
    const length = reader.u16();
    if (!segmentsBeforeFrame.includes(marker) || length < 2) throw new Error("picture: a JPEG has an unknown segment");
    reader.bytes(length - 2);
  }
  reader.bytes(3); // the segment's length, and the precision
  const height = reader.u16();
  checkSize(reader.u16(), height, rect);
}

/**
 * @param {Uint8Array} file
 * @param {Rect} rect
 */
export function checkWebP(file, rect) {
  if (!/^RIFF.{4}WEBPVP8 $/s.test(String.fromCharCode(...file.subarray(0, 16)))) throw new Error("picture: not a lossy WebP");
  checkVP8(file.subarray(webpHeaderBytes), rect);
}

/** @param {Uint8Array} frame */
export function isKeyFrame(frame) {
  return (frame[0] & 1) === 0;
}

/**
 * The header is that of RFC 6386, section 9.1. A frame that is not to be shown would leave its picture waiting.
 * @param {Uint8Array} frame
 * @param {Rect} rect
 */
export function checkVP8(frame, rect) {
  const littleEndian = (/** @type {number} */ at) => frame[at] | (frame[at + 1] << 8) | (frame[at + 2] << 16);
  const [tag, key] = [littleEndian(0), isKeyFrame(frame)];
  const [shown, firstPartition] = [tag & 0x10, tag >> 5];
  if (!shown || (key ? 10 : 3) + firstPartition > frame.length || (key && littleEndian(3) !== 0x2a019d)) {
    throw new Error("picture: a VP8 frame has a damaged header");
  }
  if (key) checkSize(littleEndian(6) & 0x3fff, littleEndian(8) & 0x3fff, rect);
}
