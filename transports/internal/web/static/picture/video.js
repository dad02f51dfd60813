import { checkVP8, isKeyFrame } from "./headers.js";
import { readRect } from "./surface.js";

/** @type {VideoDecoderConfig} */
const config = {
  codec: "vp8",
  optimizeForLatency: true,
  hardwareAcceleration: "prefer-software", // a hardware decoder may hold frames back
  colorSpace: { matrix: "smpte170m", primaries: "bt709", transfer: "iec61966-2-1", fullRange: false },
};
const decoderPatience = 3000;

/** WebCodecs is missing from older browsers, and from pages that are not served securely. The relay then sends stills. */
let decodable = typeof VideoDecoder !== "undefined" && VideoDecoder.isConfigSupported(config).then(({ supported }) => supported === true);

export async function decodesVideo() {
  return decodable;
}

/** One session's video decoder. */
export class Player {
  /** @type {VideoDecoder | undefined} */
  #decoder;
  #waiter = { output: (/** @type {VideoFrame} */ frame) => frame.close(), error: (/** @type {Error} */ error) => reportError(error) };
  #timestamp = 0;
  #playing = false;

  /**
   * Decodes frames, one call at a time.
   * @param {Uint8Array[]} frames
   * @returns {Promise<VideoFrame>} the last of them
   */
  async play(frames) {
    // These faults are the message's, so they leave video on.
    if (this.#playing) throw new Error("video: a picture did not wait for the last");
    if (!this.#decoder && !isKeyFrame(frames[0])) throw new Error("video: it does not start with a key frame");
    this.#playing = true;
    let timer = 0;
    try {
      return await new Promise((resolve, error) => {
        const last = this.#timestamp + frames.length;
        this.#waiter = { output: (frame) => (frame.timestamp === last ? resolve(frame) : frame.close()), error };
        timer = setTimeout(error, decoderPatience, new Error("video: the decoder gave no frame"));
        for (const data of frames) this.#decode(data);
      });
    } catch (error) {
      // A browser may take a hidden page's decoder away. One that fails in view would fail the next session too.
      if (!document.hidden) decodable = false;
      throw error;
    } finally {
      clearTimeout(timer);
      this.#playing = false;
    }
  }

  /** @param {Uint8Array} data */
  #decode(data) {
    const key = isKeyFrame(data);
    if (key && this.#decoder?.state !== "configured") {
      this.#decoder = new VideoDecoder({ output: (frame) => this.#waiter.output(frame), error: (error) => this.#waiter.error(error) });
      this.#decoder.configure(config);
    }
    this.#decoder?.decode(new EncodedVideoChunk({ type: key ? "key" : "delta", timestamp: ++this.#timestamp, data }));
  }

  /** Lets what is being decoded finish first, so that the end of a session is not taken for a failure. */
  close() {
    const decoder = this.#decoder;
    if (decoder?.state === "configured") decoder.flush().then(() => decoder.close(), reportError);
  }
}

/** @type {import("./operations.js").Operation} */
export function video(reader) {
  const rect = readRect(reader);
  const parts = Array.from({ length: reader.u16() }, () => readRect(reader));
  /** @type {Uint8Array[]} */
  const frames = [];
  const length = reader.u32();
  const end = reader.remaining - length;
  while (reader.remaining > end) frames.push(reader.bytes(reader.u32()));
  if (frames.length === 0 || reader.remaining !== end) throw new Error("video: its frames do not fill its length");
  for (const frame of frames) checkVP8(frame, rect);
  return {
    async inTurn(player) {
      const frame = await player.play(frames);
      return (surface) => surface.paintImage(rect, frame, parts);
    },
  };
}
