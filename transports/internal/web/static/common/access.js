// The form that asks for a link, shown in place of a page that the relay refuses.
import { keepToken, tokenIn } from "./api.js";
import { element, find } from "./dom.js";

/** @param {import("./api.js").Refusal} refusal */
export function showAccessForm({ status, message }) {
  const missing = status === 404;
  element("#access h1").textContent = missing ? "No such screen" : "Open with a link";
  element("#access-why").textContent = message;
  const form = element("#access form");
  form.hidden = missing;
  form.onsubmit = (event) => {
    event.preventDefault();
    const pasted = find("#access input", HTMLInputElement).value.trim();
    keepToken(tokenIn(pasted.slice(pasted.indexOf("#") + 1)) ?? encodeURIComponent(pasted));
    location.reload();
  };
  element("#app").hidden = true;
  element("#access").hidden = false;
}
