// Damages real messages, and gives them to the viewer's own modules. An unhandled rejection fails the test as any page error does.
import { Reader } from "/static/link/protocol.js";
import { decode } from "/static/picture/operations.js";
import { Damager } from "./damage.js";
import { parsePicture } from "./layout.js";
import { tryLimits } from "./limits.js";
import { parsePacket, plainMessages, tryPackets, tryPlain } from "./link.js";
import { pictureOf, tryPicture } from "./pictures.js";
import { must } from "./verdict.js";

const trialsOfEachKind = 24;
const samplesOfEachKind = 4;
/** The earlier operations without which one would be refused at once. */
const needs = { text: ["forget", "define"], define: ["forget"], unshelve: ["shelve"], recall: ["keep"], video: ["video"] };

let triedLimits = false;

/** @param {{messages: string[], sharded: {message: string, packets: string[]}[]}} corpus in Base64 */
export async function fuzz(corpus, seed) {
  const [outcomes, faults, damager] = [{}, new Map(), new Damager(seed)];
  const check = async (name, trial, input = new Uint8Array()) => {
    try {
      const outcome = await trial();
      if (outcome) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    } catch (error) {
      faults.set(`${name}: ${error.message}`, input.subarray(0, 48).toHex());
    }
  };
  const messages = corpus.messages.map((text) => Uint8Array.fromBase64(text));
  const samples = samplesOf(messages);
  await requireEveryOperation(samples);
  if (!triedLimits) await tryLimits(samples, check);
  triedLimits = true;
  await fuzzPictures(samples, damager, check);
  await fuzzPackets(corpus.sharded, damager, check);
  await fuzzPlain(messages, damager, check);
  return { outcomes, faults: [...faults].map(([fault, input]) => `${fault} ${input}`) };
}

/** The first few of each operation, by name, each with the prelude that it needs. */
function samplesOf(messages) {
  const all = messages.filter(([type]) => type === 1).flatMap((message) => parsePicture(message).operations);
  const samples = all.map((operation, i) => {
    const needed = all.slice(0, i).filter(({ name }) => needs[operation.name]?.includes(name));
    return { ...operation, prelude: [all[0], ...needed].map(({ bytes }) => bytes) };
  });
  return new Map([...Map.groupBy(samples, ({ name }) => name)].map(([name, group]) => [name, group.slice(0, samplesOfEachKind)]));
}

async function requireEveryOperation(samples) {
  const recorded = [...samples.values()].map(([{ code }]) => code);
  for (let code = 0; code < 256; code++) {
    const unknown = await decode(new Reader(Uint8Array.of(code).buffer)).catch(({ message }) => message.includes("unknown operation"));
    must(unknown === true || recorded.includes(code), `the corpus lacks operation ${code}`);
  }
}

async function fuzzPictures(samples, damager, check) {
  const all = [...samples.values()].flat();
  for (const [name, group] of samples) {
    for (const { prelude, bytes } of group) {
      await check(`intact ${name}`, async () => must((await tryPicture(prelude, pictureOf([bytes], [1]))) === "applied", "refused"), bytes);
    }
    for (let i = 0; i < trialsOfEachKind; i++) {
      const { prelude, bytes } = damager.pick(group);
      const company = damager.below(4) === 0 ? [damager.pick(all).bytes] : [];
      const message = damager.damage(pictureOf([bytes, ...company], damager.below(4) === 0 ? [1] : []), parsePicture);
      await check(name, () => tryPicture(prelude, message), message);
    }
  }
}

async function fuzzPackets(sharded, damager, check) {
  must(sharded.length > 0, "the corpus lacks shards");
  for (const sample of sharded) {
    const [message, ...sent] = [sample.message, ...sample.packets].map((text) => Uint8Array.fromBase64(text));
    // Without one of its own shards, a message needs its parity.
    const lossy = () => sent.toSpliced(1 + damager.below(2), 1);
    await check("intact shards", async () => must((await tryPackets(lossy(), message, true)) === "applied", "not restored"));
    for (let i = 0; i < 2 * trialsOfEachKind; i++) {
      const packets = damager.pick([sent, lossy()]);
      const at = damager.below(packets.length);
      const damaged = damager.damage(packets[at], parsePacket);
      // Nothing can tell a wrong index or wrong data, nor a length that is cut into the same shards.
      const intact = damaged.length !== packets[at].length || damaged.every((byte, j) => j < 5 || byte === packets[at][j]);
      await check("shard", () => tryPackets(packets.with(at, damaged), message, intact && damaged.length > 0), damaged);
    }
  }
}

async function fuzzPlain(messages, damager, check) {
  for (const [name, kind] of Object.entries(plainMessages)) {
    const bodies = messages.filter(([type]) => type === kind.type).map((message) => message.subarray(1));
    must(bodies.length > 0, `the corpus lacks a ${name}`);
    for (let i = 0; i < 2 * trialsOfEachKind; i++) {
      const body = damager.damage(damager.pick(bodies), kind.parse);
      await check(name, () => tryPlain(kind, body), body);
    }
  }
}
