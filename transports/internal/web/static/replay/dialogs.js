// Going to a typed time, and copying a link to one.
import { element, find, setText } from "../common/dom.js";
import { linkToMoment } from "./address.js";
import { inFull, parseTime, typeable, zoneName } from "./time.js";

/** @param {string} text that parseTime could not read */
export function notATime(text) {
  return `“${text.slice(0, 60)}” is not a time. Write it as 03:12, 2026-12-25 03:12:00 or 2026-12-25T03:12:00+01:00.`;
}

/**
 * @param {number} at the time to begin with
 * @param {number} now
 * @param {(time: number) => void} go
 */
export function askForTime(at, now, go) {
  const [dialog, field, problem] = [find("#goto", HTMLDialogElement), find("#goto input", HTMLInputElement), element("#goto [role=alert]")];
  setText(element("#goto-zone"), zoneName);
  setText(problem, "");
  field.value = typeable(at);
  element("form", dialog).onsubmit = (event) => {
    const time = parseTime(field.value, now);
    if (!Number.isNaN(time)) return go(time);
    event.preventDefault();
    setText(problem, notATime(field.value));
  };
  dialog.showModal();
  field.select();
}

/** @param {number} time */
export function shareMoment(time) {
  const field = find("#share input", HTMLInputElement);
  field.value = linkToMoment(time);
  setText(element("#share-time"), inFull(time));
  find("#share", HTMLDialogElement).showModal();
  field.select();
  // navigator.clipboard is missing over plain HTTP.
  setText(element("#share h2"), document.execCommand("copy") ? "Link copied" : "Copy this link");
}
