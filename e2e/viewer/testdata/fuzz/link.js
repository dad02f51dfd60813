// What must hold of the data channel's packets, and of the messages that are not pictures.
import { Reader, readHeartbeat, readPointer, Type } from "/static/link/protocol.js";
import { Shards } from "/static/link/shards.js";
import { within } from "./meter.js";
import { must, refusal } from "./verdict.js";

/** The layout of integers of these sizes, one after another. */
function integers(...sizes) {
  let at = 0;
  const fields = sizes.map((size) => ({ at: (at += size) - size, size }));
  return () => ({ fields });
}

export const parsePacket = integers(1, 4, 4, 4, 1);

/**
 * @param {Uint8Array[]} packets
 * @param {Uint8Array} message what they carried
 * @param {boolean} intact whether any that is not refused is as it was sent, so that only `message` may come out
 */
export async function tryPackets(packets, message, intact) {
  const shards = new Shards(() => {});
  let outcome = "incomplete";
  for (const packet of packets) {
    const { whole, error } = await within(8 * message.length + 32768, () => attempt(() => ({ whole: shards.receive(packet.slice().buffer) })));
    if (error) outcome = refusal(error);
    if (!whole || packet[0] === 2) continue;
    must(whole.byteLength === new DataView(packet.buffer).getUint32(9), "a message of another length than its shard's");
    must(!intact || message.every((byte, i) => byte === new DataView(whole).getUint8(i)), "restored wrongly");
    if (outcome === "incomplete") outcome = "applied";
  }
  return outcome;
}

const json = { parse: integers(), read: (reader) => reader.json(), sound: (value) => value?.constructor === Object };
const filled = (value) => !Object.values(value).includes(undefined);

/** Notices, reports and answers are read as a state is. */
export const plainMessages = {
  heartbeat: { type: Type.heartbeat, parse: integers(8, 1, 4, 4, 4, 8, 4), read: readHeartbeat, sound: filled },
  pointer: { type: Type.pointer, parse: integers(4, 1, 2, 2), read: readPointer, sound: filled },
  state: { type: Type.state, ...json },
};

/** @param {Uint8Array} body what follows the type */
export function tryPlain({ read, sound }, body) {
  const { value, error } = attempt(() => ({ value: read(new Reader(body.slice().buffer)) }));
  if (error) return refusal(error);
  must(sound(value), "read as nonsense");
  return "applied";
}

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return { error };
  }
}
