import { restore } from "./parity.js";
import { Reader, Type } from "./protocol.js";

// These mirror internal/rtc/shard/packet.go.
const [sharded, loose] = [0x01, 0x02];
const maxPacket = 1150;
const maxShard = maxPacket - 14;
const maxMessage = 192 * maxShard;
const ackSize = 13;
const messageWindow = 256;
// An acknowledgement leaves after this long or this many packets, and at once after a gap.
const ackDelay = 15;
const ackPackets = 24;

/** @param {Reader} reader just past the packet's number */
function readShard(reader) {
  const [id, length, index, data] = [reader.u32(), reader.u32(), reader.u8(), reader.bytes(reader.remaining)];
  const count = Math.ceil(length / maxShard);
  if (length > maxMessage || data.length !== Math.ceil(length / count)) throw new Error(`shards: ${data.length} bytes are no shard of ${length}`);
  return { id, length, index, data, count };
}

/** Turns a data channel's packets back into messages, and acknowledges them. */
export class Shards {
  #write;
  #newestPacket = 0;
  /** Bit i stands for packet #newestPacket - i. */
  #seen = 0n;
  #unacked = 0;
  #timer = 0;
  #newestMessage = 0;
  /** @type {Map<number, {length: number, shards: Map<number, Uint8Array>} | null>} the shards of each recent message; null once it is whole */
  #messages = new Map();

  /** @param {(packet: Uint8Array<ArrayBuffer>) => void} write */
  constructor(write) {
    this.#write = write;
  }

  /**
   * A malformed packet throws and is not acknowledged, so the relay repairs it as a loss.
   * @param {ArrayBuffer} packet
   * @returns {ArrayBuffer | null} the message that it completes
   */
  receive(packet) {
    const reader = new Reader(packet);
    const [kind, number] = [reader.u8(), reader.u32()];
    if (kind !== sharded && kind !== loose) throw new Error(`shards: unknown packet ${kind}`);
    const message = kind === sharded ? this.#add(readShard(reader)) : packet.slice(packet.byteLength - reader.remaining);
    this.#note(number);
    return message?.byteLength ? message : null;
  }

  /** @param {ReturnType<typeof readShard>} shard */
  #add({ id, length, index, data, count }) {
    if (id > this.#newestMessage) {
      this.#newestMessage = id;
      for (const old of this.#messages.keys()) if (old <= id - messageWindow) this.#messages.delete(old);
    }
    if (id <= this.#newestMessage - messageWindow || this.#messages.get(id) === null) return null;
    const partial = this.#messages.get(id) ?? { length, shards: new Map() };
    if (partial.length !== length) throw new Error(`shards: message ${id} has two lengths`);
    const whole = partial.shards.set(index, data).size === count;
    this.#messages.set(id, whole ? null : partial);
    if (!whole) return null;
    const message = new Uint8Array(length);
    restore(partial.shards).forEach((part, i) => message.set(part.subarray(0, length - i * part.length), i * part.length));
    return message.buffer;
  }

  /** @param {number} packet */
  #note(packet) {
    const ahead = packet - this.#newestPacket;
    if (ahead > 0) this.#newestPacket = packet;
    const distance = BigInt(Math.min(Math.abs(ahead), 64));
    this.#seen = BigInt.asUintN(64, ahead > 0 ? (this.#seen << distance) | 1n : this.#seen | (1n << distance));
    if (++this.#unacked >= ackPackets || ahead > 1 || document.hidden) this.#acknowledge(); // a hidden tab's timers barely run
    else if (this.#unacked === 1) this.#timer = setTimeout(() => this.#acknowledge(), ackDelay);
  }

  /**
   * Sends a message, behind the acknowledgement if one is due: SCTP answers every packet with one of its own.
   * @param {Uint8Array<ArrayBuffer>} message
   */
  send(message) {
    if (message.length + ackSize > maxPacket) return;
    if (this.#unacked > 0) this.#acknowledge(message);
    else this.#write(message);
  }

  #acknowledge(message = new Uint8Array()) {
    clearTimeout(this.#timer);
    this.#unacked = 0;
    const packet = new Uint8Array(ackSize + message.length);
    packet.set(message, ackSize);
    const ack = new DataView(packet.buffer);
    ack.setUint8(0, Type.ack);
    ack.setUint32(1, this.#newestPacket);
    ack.setBigUint64(5, this.#seen);
    this.#write(packet);
  }
}
