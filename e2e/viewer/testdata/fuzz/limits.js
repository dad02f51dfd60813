// Messages at the relay's limits and just past them, where chance seldom lands.
import { decodesVideo } from "/static/picture/video.js";
import { bigEndian } from "./damage.js";
import { parsePicture } from "./layout.js";
import { pictureOf, tryPicture } from "./pictures.js";
import { must } from "./verdict.js";

const u16 = (...values) => values.flatMap((value) => bigEndian(value, 2));

/** @returns {[name: string, want: string, operations: ArrayLike<number>[]][]} */
function cases(samples) {
  const edited = (name, edit) => {
    const message = pictureOf([samples.get(name)[0].bytes]);
    edit(message.subarray(parsePicture(message).payloads[0].at));
    return [message.subarray(6)];
  };
  const frameHeader = (jpeg) => jpeg.findIndex((byte, i) => byte === 0xff && jpeg[i + 1] === 0xc0);
  const video = samples.get("video")[0].bytes;
  const fillAll = [3, ...u16(0, 0), ...samples.get("size")[0].bytes.subarray(1), 0, 0, 0];
  return [
    ["the widest screen", "applied", [[1, ...u16(8192, 1)]]],
    ["a wider screen", "refused", [[1, ...u16(8193, 1)]]],
    ["the last shelf", "applied", [[13, 5]]],
    ["a shelf beyond it", "refused", [[13, 6]]],
    ["the last slot", "applied", [[8, ...u16(1), 0, 0, 1, ...u16(2047)]]],
    ["a slot beyond it", "refused", [[8, ...u16(1), 0, 0, 2, ...u16(2047)]]],
    ["an empty slot", "refused", [[9, ...u16(1), 0, 0, 1, ...u16(1500)]]],
    ["a colour beyond the palette", "refused", [[4, ...u16(0, 0, 1, 1), 2], new Uint8Array(9), [0, 0, 0, 1, 3]]],
    ["a JPEG larger than its place", "refused", edited("jpeg", (jpeg) => jpeg.set(u16(1000, 1000), frameHeader(jpeg) + 5))],
    ["a WebP larger than its place", "refused", edited("webp", (webp) => (webp[27] = webp[29] = 4))],
    ["a frame larger than its place", "refused", edited("video", (frame) => (frame[7] = frame[9] = 4))],
    ["a hidden frame", "refused", edited("video", (frame) => (frame[0] &= ~0x10))],
    ["a frame that lacks its start code", "refused", edited("video", (frame) => (frame[3] = 0))],
    ["a frame shorter than its header says", "refused", edited("video", (frame) => (frame[2] = 0xff))],
    ["a video without a key frame", "refused", edited("video", (frame) => (frame[0] |= 1))],
    ["two videos at once", "refused", [video, video]],
    ["a picture shelved twice", "refused", [[13, 1, 13, 1]]],
    ["many coats", "applied", Array(64).fill(fillAll)],
    ["a coat too many", "refused", Array(65).fill(fillAll)],
  ];
}

/** It must run before any random damage, which may make the decoder itself fail. */
export async function tryLimits(samples, check) {
  for (const [name, want, operations] of cases(samples)) {
    await check(name, async () => {
      const outcome = await tryPicture([samples.get("size")[0].bytes], pictureOf(operations));
      must(outcome === want, outcome);
      must(await decodesVideo(), "video is switched off");
    });
  }
}
