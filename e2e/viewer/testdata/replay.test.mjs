// The player's logic, without a browser. TestThePlayersLogic runs it.
import assert from "node:assert/strict";
import { test } from "node:test";

process.env.TZ = "Europe/Berlin";
const source = (name) => import(`../../../transports/internal/web/static/replay/${name}.js`);
const [{ parseTime, typeable, hour, day }, { ticks, zoomed, within }, { Excerpt }, { Landmarks }, { timeBefore, timeAfter }, { Player }, { Trail }, words, absence] =
  await Promise.all(["time", "scale", "journal", "landmarks", "outcome", "player", "trail", "words", "absence"].map(source));

/** Numbers the events, and answers as S/history does. */
function journalOf(events) {
  const read = async ({ type, after = 0, before = Infinity, since = 0, until = Infinity, last, limit }) => {
    read.calls++;
    const found = events
      .map((event, index) => ({ seq: index + 1, since: event.time, ...event }))
      .filter((e) => (!type || type.includes(e.type)) && e.seq > after && e.seq < before && e.time >= since && e.time <= until);
    return last || before < Infinity ? found.slice(-limit) : found.slice(0, limit);
  };
  return Object.assign(read, { calls: 0 });
}

const click = (since, time = since + 10) => ({ type: "action", action: "left_click", coordinate: [3, 4], since, time });
const clicks = (count) => Array.from({ length: count }, (_, index) => click((index + 1) * 1000));
const archiveOf = (events, recorded = [{ start: 0, end: 1e9 }]) => ({ read: journalOf(events), survey: async () => ({ recorded }) });

test("times are read as RFC 3339, or as a person types them", () => {
  const now = Date.parse("2026-12-25T09:00:00+01:00");
  for (const [text, want] of Object.entries({
    "2026-12-25T03:12:00Z": "2026-12-25T03:12:00Z",
    "2026-12-25t03:12:00.123456789z": "2026-12-25T03:12:00.123Z",
    "2026-12-25T03:12:00.5+05:30": "2026-12-24T21:42:00.500Z",
    "2026-12-25T03:12:00 05:30": "2026-12-24T21:42:00Z",
    "2026-12-25T03:12:00-08:00": "2026-12-25T11:12:00Z",
    " 2026-07-01 03:12 ": "2026-07-01T01:12:00Z",
    "2026-12-24": "2026-12-23T23:00:00Z",
    "3:12": "2026-12-25T02:12:00Z",
    "23:00:05": "2026-12-24T22:00:05Z",
  })) assert.equal(parseTime(text, now), Date.parse(want), text);
  for (const text of ["", "soon", "12", "24:00", "03:60", "2026-02-30 03:12", "2026-13-01", "0001-01-01T00:00:00Z", "2026-12-25T03:12:00+25:00"]) {
    assert.equal(parseTime(text, now), NaN, text);
  }
  assert.equal(typeable(now), "2026-12-25 09:00:00");
});

test("zooming keeps a time in its place, between five seconds and the whole", () => {
  const whole = { start: 0, end: day };
  assert.deepEqual(zoomed(whole, 4, 8 * hour, whole), { start: 6 * hour, end: 12 * hour });
  assert.deepEqual(zoomed(whole, 1e9, day / 2, whole), { start: day / 2 - 2500, end: day / 2 + 2500 });
  assert.deepEqual(zoomed({ start: hour, end: 2 * hour }, 0.001, hour, whole), whole);
  assert.deepEqual(within(day, hour, whole), { start: day - hour, end: day });
});

test("labels are at round local times, also across the end of summer time", () => {
  const labels = (from, to, most) => ticks({ start: Date.parse(from), end: Date.parse(to) }, most).map(({ label }) => label);
  assert.deepEqual(labels("2026-10-24T17:00+02:00", "2026-10-25T13:00+01:00", 4).map((label) => (/:/.test(label) ? label : "date")), ["18:00", "date", "06:00", "12:00"]);
  assert.deepEqual(labels("2026-10-25T01:30+02:00", "2026-10-25T03:30+01:00", 3), ["02:00", "02:00", "03:00"]);
  assert.deepEqual(labels("2026-12-25T03:12:01+01:00", "2026-12-25T03:12:11+01:00", 2), ["03:12:05", "03:12:10"]);
});

test("an excerpt of 50,000 entries stays short, and walks both ways without a hole", async () => {
  const read = journalOf(clicks(50000));
  const excerpt = new Excerpt(read, undefined, () => {});
  await Promise.all([1e6, 2e6, 3e6, 25000005].map((time) => excerpt.follow(time)));
  assert.equal(read.calls, 2, "only the last time is loaded");
  let entry = excerpt.entryAt(25000005);
  assert.equal(entry.seq, 25000, "an action counts from its beginning");
  for (const direction of [1, -1]) {
    for (let steps = 0; steps < 320; steps++) {
      const next = await excerpt.beside(entry, direction);
      assert.equal(next.seq, entry.seq + direction);
      entry = next;
    }
    for (let pages = 0; pages < 8; pages++) await excerpt.extend(direction);
    assert.deepEqual([excerpt.entries.length, excerpt.entries[249].seq - excerpt.entries[0].seq], [250, 249]);
  }
  assert.equal(await excerpt.beside(0, -1), undefined);
  assert.equal(await excerpt.beside(1e9, 1), undefined);
});

test("an excerpt takes in new entries of its types, and outlasts a failure", async () => {
  const events = [];
  const read = journalOf(events);
  let down = true;
  const excerpt = new Excerpt((query) => (down ? Promise.reject(new Error("down")) : read(query)), ["action"], () => {});
  await assert.rejects(excerpt.follow(1));
  down = false;
  await excerpt.follow(1);
  events.push({ type: "navigation", time: 5 }, ...clicks(400));
  await excerpt.refresh();
  assert.equal(excerpt.entries[0].seq, 2);
  assert.equal(excerpt.covers(400000), false);
});

test("after is when the screen has had time to react, and before anyone acts again", async () => {
  const after = async (events, recorded, seq = 1) => timeAfter({ seq, since: events[seq - 1].time, ...events[seq - 1] }, archiveOf(events, recorded));
  assert.equal(timeBefore(click(1000)), 999);
  assert.equal(await after([click(1000)]), 6009);
  assert.equal(await after([click(1000), { ...click(1100), action: "screenshot" }, click(2000, 9000)]), 1999);
  assert.equal(await after([click(1000), click(1010)]), 1010);
  assert.equal(await after([click(1000), { type: "control.taken", time: 1500 }]), 1499);
  assert.equal(await after([click(1000)], [{ start: 0, end: 1300 }]), 1299);
  assert.equal(await after([click(1000)], []), 1010);
  assert.equal(await after([click(2000), { type: "navigation", since: 1000, time: 3000 }], undefined, 2), 1999);
});

test("a late answer about an entry does not move a playhead that has gone elsewhere", async () => {
  const shown = [];
  const projector = { state: {}, show: (time) => shown.push(time), pause() {} };
  const player = new Player(projector, projector, archiveOf([click(1000)]), () => {});
  const choosing = player.choose({ seq: 1, ...click(1000) }, "after");
  player.goTo(77);
  await choosing;
  assert.deepEqual(shown, [77]);
});

test("a click that playing has jumped over is marked for a moment", () => {
  const [trail, actions] = [new Trail(), [click(5000)]];
  const marks = (at, clock, playing = true) => trail.marked(actions, { at, playing }, clock).length;
  assert.deepEqual([marks(1000, 0), marks(60000, 100), marks(60500, 600), marks(61100, 1200)], [0, 1, 1, 0]);
  assert.deepEqual([marks(4999, 0, false), marks(5000, 0, false), marks(9000, 0, false)], [0, 1, 0]);
});

test("entries are told in plain words", () => {
  const what = (entry) => words.describe({ type: "action", ...entry }).what;
  assert.equal(what({ action: "type", length: 1 }), "Typed 1 character");
  assert.equal(what({ action: "type", length: 2, text: "hi" }), "Typed “hi”");
  assert.equal(what({ action: "key", keys: "ctrl+l" }), "Pressed ctrl+l");
  assert.equal(what({ action: "left_click_drag", start_coordinate: [1, 2], coordinate: [3, 4] }), "Dragged from 1, 2 to 3, 4");
  assert.equal(what({ action: "left_click", error: "refused" }), "Failed: Clicked");
  assert.equal(what({ action: "constructor" }), "constructor");
  assert.deepEqual(words.describe({ type: "download", name: "a.pdf", size: 0 }), { what: "Downloaded a.pdf", detail: "0 B", origin: "" });
  for (const type of Object.values(words.kinds).flat().slice(1)) {
    const { what, detail } = words.describe({ type });
    assert.doesNotMatch(`${what} ${detail}`, new RegExp(`undefined|NaN|^${type}`));
  }
});

test("the lack of a picture is explained by the spell that it falls in", async () => {
  const landmarks = new Landmarks(journalOf([
    ...Array.from({ length: 1000 }, () => ({ type: "screen.live", time: 1 })),
    { type: "control.taken", time: 10000, name: "Ada", reason: "2FA" },
    { type: "control.returned", since: 10000, time: 20000 },
    { type: "activity.stuck", time: 25000 },
    { type: "desktop.stopped", time: 30000 },
    { type: "screen.live", time: 40000 },
  ]));
  await landmarks.refresh();
  const why = (time, holdings) => absence.describeAbsence("gap", time, landmarks, { now: 99000, recording: true, recorded: { start: 5000, end: 90000 }, takeovers: [], ...holdings }).join("|");
  assert.match(why(15000), /^Ada was in control\|From 01:00:10 to 01:00:20 \(10 s\)\|Reason: 2FA/);
  assert.match(why(7000, { takeovers: [{ start: 6000, end: 8000, name: "Bo", reason: "Old" }] }), /^Bo was in control\|From 01:00:06 .*Reason: Old/);
  assert.match(why(35000), /^The desktop was off/);
  assert.match(why(45000), /^Nothing was recorded/);
  assert.match(why(45000, { recording: false }), /^Nothing was recorded/);
  assert.match(why(95000, { recording: false }), /^Recording is off.*record: true/);
  assert.match(why(45000, { recorded: null }), /^Nothing is recorded yet/);
  assert.match(why(2000), /^Nothing is kept/);
  assert.match(why(99001), /^That time has not come/);
  assert.equal(landmarks.spells.stuck[0].end, 30000);
});
