// The player's page: joins the pictures, the timeline, the list of entries and the controls. It sends nothing to the screen.
import { Refusal } from "./common/api.js";
import { reloadOutdated } from "./common/build.js";
import { element, find, setText, showPressed } from "./common/dom.js";
import { guardGestures } from "./common/gestures.js";
import { askRole } from "./common/role.js";
import { describeAbsence } from "./replay/absence.js";
import { askForAccess, isFinal } from "./replay/access.js";
import { Address } from "./replay/address.js";
import { Archive, explain } from "./replay/archive.js";
import { attachControls } from "./replay/controls.js";
import { notATime } from "./replay/dialogs.js";
import { Holdings } from "./replay/holdings.js";
import { Excerpt } from "./replay/journal.js";
import { Landmarks } from "./replay/landmarks.js";
import { List } from "./replay/list.js";
import { Player } from "./replay/player.js";
import { LostLink } from "./replay/projector-cues.js";
import { Stage } from "./replay/stage.js";
import { minute, parseTime, second } from "./replay/time.js";
import { Timeline } from "./replay/timeline.js";
import { VideoForm } from "./replay/video.js";

const pollInterval = 2 * second;
// A linked or typed moment is shown with this much of the timeline on each side.
const surroundings = 10 * minute;

const screen = decodeURIComponent(location.pathname.split("/").at(-3) ?? "");
/** What is wrong: with a request, until the relay next answers, and with the address, until the playhead next moves. */
const problems = { relay: "", address: "" };
let refused = false;
/** Whether the person has gone to the last picture, which counts as the end even once the recording has grown. */
let wentToEnd = false;

guardGestures();
const address = new Address((text) => holdings.now && goToAddress(text));
const archive = new Archive(screen);
const holdings = new Holdings(archive);
const landmarks = new Landmarks(archive.read);
const actions = new Excerpt(archive.read, ["action"], render);
const stage = new Stage(screen, archive, (absent, time) => describeAbsence(absent, time, landmarks, holdings), render);
const player = new Player(stage.main.projector, stage.second.projector, archive, render);
const list = new List(archive.read, { chosen: (entry) => choose(entry), changed: render, failed });
const timeline = new Timeline(archive, landmarks, { scrubbed: goTo, failed });
const video = new VideoForm(screen, archive, player, (span) => timeline.select(span));
player.compares = matchMedia("(min-width: 60rem) and (min-height: 481px)").matches;

attachControls({ screen, holdings, player, stage, timeline, video }, { steer, goTo, visit, showSide, stepByEntry });
poll();

async function poll() {
  try {
    if (!document.hidden || !holdings.now) await refresh();
  } catch (error) {
    failed(error);
  }
  if (!refused) setTimeout(poll, pollInterval);
}

async function refresh() {
  const [role] = await Promise.all([askRole(), holdings.refresh(), landmarks.refresh(), list.excerpt.refresh(), actions.refresh()]);
  for (const link of document.querySelectorAll("a.live")) link.toggleAttribute("hidden", role !== "watch" && role !== "control");
  timeline.setExtent(holdings.kept ?? { start: holdings.now - minute, end: holdings.now });
  const recovered = problems.relay || (player.wanted && stage.failure.error instanceof LostLink);
  problems.relay = "";
  if (!player.at) goToAddress(address.moment);
  else if (recovered && !player.playing) await player.retry();
  if (recovered) list.follow();
  render();
}

/** @param {unknown} error */
function failed(error) {
  if (refused) return;
  if (isFinal(error)) {
    refused = true;
    stage.main.projector.pause();
    return askForAccess(error);
  }
  problems.relay = `${explain(error)} Trying again…`;
  render();
}

/** @param {() => unknown} move of the playhead, by the person */
function steer(move) {
  if (!holdings.now) return;
  [problems.address, wentToEnd] = ["", false];
  list.follow();
  Promise.resolve(move()).catch(failed);
}

/** @param {number} time */
function goTo(time) {
  steer(() => {
    wentToEnd = time >= Number(holdings.recorded?.end) - 1 && time <= holdings.latest;
    player.goTo(time);
  });
}

/** @param {number} time */
function visit(time) {
  goTo(time);
  timeline.show({ start: time - surroundings, end: time + surroundings });
}

/** @param {string | null} text */
function goToAddress(text) {
  const time = parseTime(text ?? "", holdings.now);
  if (time) return visit(time);
  goTo(player.at || holdings.latest);
  if (text !== null) problems.address = `The link names no moment. ${notATime(text)}`;
  render();
}

/** @type {(...choice: Parameters<Player["choose"]>) => void} */
function choose(entry, side) {
  steer(() => player.choose(entry, side));
}

function currentEntry() {
  return player.chosen ?? list.excerpt.entryAt(player.at);
}

/** @param {import("./replay/player.js").Side} side */
function showSide(side) {
  const entry = currentEntry();
  player.compares = side === "both";
  if (entry) choose(entry, side);
}

/** @param {number} direction */
function stepByEntry(direction) {
  steer(async () => {
    const entry = await list.excerpt.beside(player.chosen ?? player.at, direction);
    if (entry) await player.choose(entry);
  });
}

function render() {
  const { at, chosen, side, playing } = player;
  const { problem, error } = stage.failure;
  if (error instanceof Refusal && error.code === "page_outdated") reloadOutdated();
  setText(element("#problem"), problems.relay || problem || problems.address);
  if (!at || refused) return;
  if (!problems.relay && !actions.covers(at)) actions.follow(at).catch(failed);
  stage.renderPictures(player, actions.entries);
  list.render(chosen?.time ?? at, chosen);
  stage.renderCaption(currentEntry(), chosen ? side : "", !chosen && (stage.main.projector.state.ended || wentToEnd));
  timeline.setPlayhead(at);
  if (!playing && !problems.address) address.keep(at);
  const play = element("#play");
  play.classList.toggle("playing", playing);
  play.ariaLabel = playing ? "Pause" : "Play";
  find("#speed", HTMLSelectElement).value = String(player.speed);
  showPressed(element("#skip"), player.skipStill);
  for (const button of document.querySelectorAll(".needs-pictures")) button.toggleAttribute("disabled", !holdings.recorded);
}
