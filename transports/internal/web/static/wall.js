// The wall of screens.
import { adoptToken, Refusal, request } from "./common/api.js";
import { now } from "./common/clock.js";
import { element, setText } from "./common/dom.js";
import { showAccessForm } from "./common/access.js";
import { guardGestures } from "./common/gestures.js";
import { causes, count } from "./common/words.js";
import { Card } from "./wall/card.js";

// Polls overlap, so one lost packet delays one answer only and a link that returns is noticed at once.
const pollInterval = 400;
const pollTimeout = 1800;
// Counted from when the last answered poll was sent.
const silenceLimit = 1800;

/** @type {Map<string, Card>} */
const cards = new Map();
const opened = now();
let heardAt = -Infinity;

adoptToken();
guardGestures();
const poller = setInterval(poll, pollInterval);
setInterval(render, 100);
document.addEventListener("visibilitychange", poll);
poll();

async function poll() {
  if (document.hidden) return;
  render();
  const askedAt = now();
  try {
    const response = await request("api/v1/screens", { timeout: pollTimeout });
    const states = await response.json();
    if (askedAt > heardAt) update(states, askedAt, Date.parse(response.headers.get("Screenrelay-Time") ?? ""));
  } catch (error) {
    // Any other failure is silence, which render reports.
    if (!(error instanceof Refusal) || error.status >= 500) return;
    clearInterval(poller);
    showAccessForm(error);
  }
}

/**
 * @param {import("./wall/card.js").ScreenState[]} states
 * @param {number} askedAt
 * @param {number} answeredAt on the relay's clock
 */
function update(states, askedAt, answeredAt) {
  heardAt = askedAt;
  // Another relay's screen of the same name is another screen.
  const current = new Map(states.map((state) => [`${state.instance}/${state.name}`, state]));
  for (const [key, card] of cards) {
    if (current.has(key)) continue;
    card.remove();
    cards.delete(key);
  }
  const wall = element("#wall");
  [...current].forEach(([key, state], place) => {
    const card = cards.get(key) ?? new Card(state);
    cards.set(key, card);
    if (wall.children[place] !== card.element) wall.insertBefore(card.element, wall.children[place] ?? null);
    card.update(state, askedAt, answeredAt);
  });
  element("#empty").hidden = cards.size > 0;
  render();
}

function render() {
  const silent = now() - Math.max(heardAt, opened) > silenceLimit;
  const summary = element("#summary");
  summary.classList.toggle("lost", silent);
  if (silent || heardAt > -Infinity) setText(summary, silent ? causes.link : count(cards.size, "screen"));
  for (const card of cards.values()) card.render(silent);
}
