// The journal's entries in plain words.
import { describeMarks } from "../common/activity.js";
import { bytes, count, duration } from "../common/words.js";
import { isLook } from "./journal.js";
import { second } from "./time.js";

/** @typedef {import("./journal.js").Entry} Entry */

/** @type {Record<string, string[] | undefined>} the types of event in each kind, which has a colour and is a choice of the filter */
export const kinds = {
  action: ["action"],
  page: ["navigation", "download"],
  help: ["help.requested", "help.renewed", "help.ended"],
  takeover: ["control.taken", "control.made_private", "control.locked_out", "control.unattended", "control.returned", "control.unseen"],
  stuck: ["activity.stuck", "activity.resumed"],
  screen: ["screen.created", "screen.deleted", "screen.stale", "screen.live", "desktop.started", "desktop.stopped"],
};

/**
 * What gives an entry its colour.
 * @param {Entry} entry
 */
export function kindOf(entry) {
  const { type, error } = entry;
  if (error || isLook(entry)) return error ? "failed" : "look";
  return Object.keys(kinds).find((kind) => kinds[kind]?.includes(type)) ?? "screen";
}

const deeds = new Map(Object.entries({
  screenshot: "Looked at the screen",
  zoom: "Looked closely at a part",
  cursor_position: "Asked where the pointer is",
  wait: "Waited",
  mouse_move: "Moved the pointer",
  left_mouse_down: "Pressed the mouse button",
  left_mouse_up: "Released the mouse button",
  left_click: "Clicked",
  middle_click: "Middle-clicked",
  right_click: "Right-clicked",
  double_click: "Double-clicked",
  triple_click: "Triple-clicked",
  left_click_drag: "Dragged",
  scroll: "Scrolled",
  key: "Pressed",
  hold_key: "Held",
  key_down: "Pressed down",
  key_up: "Released",
  type: "Typed",
  open_browser: "Opened the browser",
  open_url: "Opened an address",
  put_file: "Stored a file",
  delete_file: "Deleted a file",
  unknown: "An unknown action",
  script: "Ran a script in the page",
  open_tab: "Opened a tab",
  close_tab: "Closed a tab",
  switch_tab: "Switched tabs",
  reload: "Reloaded the page",
  back_or_forward: "Went back or forward",
  upload_file: "Chose a file to upload",
  select_option: "Chose an option",
  accept_dialog: "Accepted a dialog",
  dismiss_dialog: "Dismissed a dialog",
  print: "Printed the page",
  pinch: "Pinched",
  close_browser: "Closed the browser",
}));
const keyActions = ["key", "hold_key", "key_down", "key_up"];

/** What the relay's codes mean. One that is not here is shown as it is. */
const codes = new Map(Object.entries({
  http: "HTTP",
  mcp: "MCP",
  devtools: "DevTools",
  done: "A person did it",
  declined: "A person could not do it",
  dismissed: "Dismissed without an answer",
  handed_back: "handed back",
  forced: "ended by force",
  displaced: "gave way to another",
  desktop_stopped: "ended with the desktop",
  lease_damaged: "ended with damage to the lease file",
  external: "ended by another program",
  idle_stopped: "It was idle",
  crashed: "It crashed",
}));

const meaning = (code = "") => codes.get(code) ?? code;
const joined = (/** @type {unknown[]} */ parts) => parts.filter(Boolean).join(" · ");
const labelled = (/** @type {string} */ label, text = "") => text && `${label} ${text}`;

/**
 * @param {Entry} entry
 * @returns {{what: string, detail: string, origin: string}}
 */
export function describe(entry) {
  const [what, ...details] = entry.type === "action" ? describeAction(entry) : describeEvent(entry);
  return { what: String(what), detail: joined(details), origin: joined([labelled("by", meaning(entry.via)), labelled("run", entry.run)]) };
}

/** @param {Entry} entry */
function describeAction({ action = "", coordinate, start_coordinate: start, keys, length, text, url, name, error }) {
  const typed = text ? `“${text}”` : length && count(length, "character");
  const object = keyActions.includes(action) ? [keys, typed].filter(Boolean).join(" and ") || "a key" : typed || labelled("with", keys);
  const place = start ? `from ${start.join(", ")} to` : action === "mouse_move" || action === "left_click_drag" ? "to" : "at";
  const deed = [deeds.get(action) ?? action, object, labelled(place, coordinate?.join(", "))].filter(Boolean).join(" ");
  return [error ? `Failed: ${deed}` : deed, error, url, name];
}

/** @param {Entry} entry */
function describeEvent(entry) {
  const who = entry.name || "Someone";
  switch (entry.type) {
    case "navigation": return [`Went to ${entry.title || entry.url || "another page"}`, entry.title && entry.url];
    case "download": return [`Downloaded ${entry.name || "a file"}`, entry.size !== undefined && bytes(entry.size)];
    case "help.requested": return ["Asked for help", entry.reason];
    case "help.renewed": return ["Still needed help", entry.reason];
    case "help.ended": return ["The request for help ended", meaning(entry.outcome), labelled("Note:", entry.note)];
    case "control.taken": return [`${who} took over${entry.private ? " privately" : ""}`, entry.reason];
    case "control.made_private": return [`${who} made the takeover private`];
    case "control.locked_out": return ["The bot was locked out", entry.damage];
    case "control.unattended": return ["The takeover was left unattended", `${who} had been gone for ${duration((entry.gone_seconds ?? 0) * second)}`];
    case "control.returned": return [
      entry.how === "handed_back" ? `${who} handed back` : `The takeover ${meaning(entry.how) || "ended"}`,
      `After ${duration((entry.held_seconds ?? 0) * second)}`,
      labelled("by", entry.by_name),
    ];
    case "control.unseen": return ["Control changed hands unseen"];
    case "activity.stuck": return ["The bot was stuck", describeMarks({ stuck: true, stuck_reason: entry.stuck_reason === "cycle" ? "cycle" : "no_effect", blank: false })[0].detail];
    case "activity.resumed": return ["The bot was no longer stuck"];
    case "screen.created": return ["The screen was created"];
    case "screen.deleted": return ["The screen was deleted", meaning(entry.cause)];
    case "screen.stale": return ["The screen stopped answering", meaning(entry.cause)];
    case "screen.live": return ["The screen began to answer"];
    case "desktop.started": return ["The desktop started"];
    case "desktop.stopped": return ["The desktop stopped", meaning(entry.cause)];
    default: return [entry.type];
  }
}
