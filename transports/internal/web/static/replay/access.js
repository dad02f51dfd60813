import { showAccessForm } from "../common/access.js";
import { Refusal } from "../common/api.js";
import { element, find } from "../common/dom.js";
import { momentIn, writeMoment } from "./address.js";

/**
 * Whether no further request can succeed with this token.
 * @param {unknown} error
 * @returns {error is Refusal}
 */
export function isFinal(error) {
  return error instanceof Refusal && ([401, 403, 410].includes(error.status) || error.code === "no_such_screen");
}

/** @param {Refusal} refusal */
export function askForAccess(refusal) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  // A pasted link may name a moment, which must outlast the form's reload.
  element("#access form").addEventListener("submit", () => {
    const moment = momentIn(find("#access input", HTMLInputElement).value.trim().split("#")[1] ?? "");
    if (moment) writeMoment(moment);
  });
  showAccessForm(refusal);
  element("#access code").textContent = "screenrelay token --role watch --link";
  if (refusal.code !== "forbidden") return;
  element("#access h1").textContent = "This token is not for replay";
  element("#access-why").textContent = "The history is shown to a token of role watch, control or admin, and never to the bot or a help link.";
}
