// The form that asks for a link, shown when the relay refuses a page.
import { keepToken, tokenIn } from "./api.js";
import { element, find } from "./dom.js";
import { refusalWords } from "./refusals.js";

/**
 * @param {import("./api.js").Refusal} refusal
 * @param {boolean} pictured the page has a last picture, which may stay behind the form
 */
export function showAccessForm({ code, message }, pictured = false) {
  const { heading = "Open with a link", final = false, hides = false } = refusalWords[code] ?? {};
  element("#access h1").textContent = heading;
  element("#access-why").textContent = message;
  const form = element("#access form");
  form.hidden = final;
  form.onsubmit = (event) => {
    event.preventDefault();
    const pasted = find("#access input", HTMLInputElement).value.trim();
    keepToken(tokenIn(pasted.slice(pasted.indexOf("#") + 1)) ?? encodeURIComponent(pasted));
    location.reload();
  };
  element("#app").hidden = hides || !pictured;
  element("#access").hidden = false;
}
