// What the player's buttons and keys do.
import { linkTo } from "../common/api.js";
import { element, find, onClick, showPressed } from "../common/dom.js";
import { askForTime, shareMoment } from "./dialogs.js";
import { attachShortcuts } from "./keys.js";
import { speeds } from "./player.js";
import { second } from "./time.js";

/**
 * @typedef {object} Parts
 * @property {string} screen
 * @property {import("./holdings.js").Holdings} holdings
 * @property {import("./player.js").Player} player
 * @property {import("./stage.js").Stage} stage
 * @property {import("./timeline.js").Timeline} timeline
 * @property {import("./video.js").VideoForm} video
 */

/**
 * @typedef {object} Moves of the playhead, which the rest of the page follows
 * @property {(move: () => unknown) => void} steer makes any move
 * @property {(time: number) => void} goTo
 * @property {(time: number) => void} visit also zooms the timeline to the time
 * @property {(side: import("./player.js").Side) => void} showSide
 * @property {(direction: number) => void} stepByEntry
 */

/** @type {(parts: Parts, moves: Moves) => void} */
export function attachControls(parts, moves) {
  attachButtons(parts, moves);
  attachKeys(parts, moves);
}

/** @type {typeof attachControls} */
function attachButtons({ screen, holdings, player, timeline, video }, { steer, visit, showSide, stepByEntry }) {
  const clicks = {
    "#play": () => steer(() => player.toggle()),
    "#again": () => steer(() => player.play(Math.max(timeline.view.start, holdings.recorded?.start ?? 0))),
    "#step-back": () => steer(() => player.step(-1)),
    "#step-on": () => steer(() => player.step(1)),
    "#entry-back": () => stepByEntry(-1),
    "#entry-on": () => stepByEntry(1),
    "#skip": () => player.set({ skipStill: !player.skipStill }),
    "#goto-button": () => player.at && askForTime(player.at, holdings.now, visit),
    "#share-button": () => player.at && shareMoment(player.at),
    "#video-button": () => holdings.recorded && video.open(holdings.recorded),
    "#shortcuts-button": () => find("#shortcuts", HTMLDialogElement).showModal(),
    // The whole page goes full screen, so that the mark stays in view.
    "#fullscreen": () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
  };
  for (const [selector, action] of Object.entries(clicks)) onClick(selector, action);
  for (const side of /** @type {const} */ (["before", "after", "both"])) onClick(`#sides [value=${side}]`, () => showSide(side));
  for (const button of document.querySelectorAll(".dismiss")) button.addEventListener("click", () => button.closest("dialog")?.close());
  for (const link of document.querySelectorAll("a.live")) link.setAttribute("href", linkTo(`screens/${encodeURIComponent(screen)}/`));
  find("#wall", HTMLAnchorElement).href = linkTo("");
  const speed = find("#speed", HTMLSelectElement);
  speed.onchange = () => player.set({ speed: Number(speed.value) });
  element("#fullscreen").hidden = !document.fullscreenEnabled;
  document.addEventListener("fullscreenchange", () => showPressed(element("#fullscreen"), !!document.fullscreenElement));
}

/** @type {typeof attachControls} */
function attachKeys({ holdings, player, stage, timeline }, { steer, goTo, showSide }) {
  const step = (/** @type {1 | -1} */ direction) => steer(() => player.step(direction));
  const press = (/** @type {string} */ selector) => () => element(selector).click();
  const faster = (/** @type {number} */ by) => () => player.set({ speed: speeds[speeds.indexOf(player.speed) + by] });
  const sideways = (/** @type {1 | -1} */ direction) => (/** @type {KeyboardEvent} */ { shiftKey, target }) => {
    if (shiftKey) timeline.moveBy(direction * 10 * second);
    else if (target === element("#track")) timeline.nudge(direction / 100);
    else step(direction);
  };
  attachShortcuts({
    " ": press("#play"), k: press("#play"), ArrowLeft: sideways(-1), ArrowRight: sideways(1), ",": () => step(-1), ".": () => step(1),
    ArrowUp: press("#entry-back"), ArrowDown: press("#entry-on"), PageUp: () => timeline.nudge(-0.25), PageDown: () => timeline.nudge(0.25),
    Home: () => goTo(holdings.recorded?.start ?? holdings.kept?.start ?? holdings.now), End: () => goTo(holdings.latest),
    b: () => showSide("before"), a: () => showSide("after"), c: () => showSide("both"), "<": faster(-1), ">": faster(1), s: press("#skip"),
    "+": press("#closer"), "=": press("#closer"), "-": press("#farther"), 0: press("#all"), z: () => stage.main.toggleZoom(),
    g: press("#goto-button"), l: press("#share-button"), v: press("#video-button"), f: press("#fullscreen"), "?": press("#shortcuts-button"),
  });
}
