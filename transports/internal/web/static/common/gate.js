// What stands in for a page that the relay will not show.
import { keepToken, tokenIn } from "./api.js";
import { element, find } from "./dom.js";

/** @param {import("./api.js").Refusal} refusal */
export function showGate({ status, message }) {
  const missing = status === 404;
  element("#gate h1").textContent = missing ? "No such screen" : "Open with a link";
  element("#gate-why").textContent = message;
  const form = element("#gate form");
  form.hidden = missing;
  form.onsubmit = (event) => {
    event.preventDefault();
    const pasted = find("#gate input", HTMLInputElement).value.trim();
    keepToken(tokenIn(pasted.slice(pasted.indexOf("#") + 1)) ?? encodeURIComponent(pasted));
    location.reload();
  };
  element("#app").hidden = true;
  element("#gate").hidden = false;
}
