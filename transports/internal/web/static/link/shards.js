import { restore } from "./parity.js";
import { Reader, Type } from "./protocol.js";

const loose = 0x02;
const maxPacket = 1150;
const ackSize = 13;
const messageWindow = 256;
// An acknowledgement leaves after this long or this many packets, and at once after a gap.
const ackDelay = 15;
const ackPackets = 24;

/** Turns a data channel's packets back into messages, and acknowledges them. */
export class Shards {
  #write;
  #newestPacket = 0;
  /** Bit i stands for packet #newestPacket - i. */
  #seen = 0n;
  #unacked = 0;
  #timer = 0;
  #newestMessage = 0;
  /** @type {Map<number, Map<number, Uint8Array> | null>} the shards of each recent message; null once it is whole */
  #messages = new Map();

  /** @param {(packet: Uint8Array<ArrayBuffer>) => void} write */
  constructor(write) {
    this.#write = write;
  }

  /**
   * @param {ArrayBuffer} packet
   * @returns {ArrayBuffer | null} the message that it completes
   */
  receive(packet) {
    const reader = new Reader(packet);
    const kind = reader.u8();
    this.#note(reader.u32());
    if (kind === loose) return reader.remaining > 0 ? packet.slice(-reader.remaining) : null;

    const [id, length, index, shard] = [reader.u32(), reader.u32(), reader.u8(), reader.bytes(reader.remaining)];
    const shards = this.#shardsOf(id)?.set(index, shard);
    if (!shards || shards.size * shard.length < length) return null;
    this.#messages.set(id, null);
    const message = new Uint8Array(length);
    restore(shards).forEach((part, i) => message.set(part.subarray(0, length - i * part.length), i * part.length));
    return message.buffer;
  }

  /** @param {number} id */
  #shardsOf(id) {
    while (this.#newestMessage < id) {
      this.#messages.set(++this.#newestMessage, new Map());
      this.#messages.delete(this.#newestMessage - messageWindow);
    }
    return this.#messages.get(id);
  }

  /** @param {number} packet */
  #note(packet) {
    const ahead = packet - this.#newestPacket;
    if (ahead > 0) this.#newestPacket = packet;
    this.#seen = BigInt.asUintN(64, ahead > 0 ? (this.#seen << BigInt(ahead)) | 1n : this.#seen | (1n << BigInt(-ahead)));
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
