// The wall of screens.
import { adoptToken, Refusal, request, root } from "./common/api.js";
import { now } from "./common/clock.js";
import { element, setText } from "./common/dom.js";
import { showAccessForm } from "./common/access.js";
import { guardGestures } from "./common/gestures.js";
import { Notifier } from "./common/notify.js";
import { causes, count } from "./common/words.js";
import { Card } from "./wall/card.js";
import { Grid } from "./wall/grid.js";
import { announce, byUrgency, waitingIn } from "./wall/requests.js";

// Polls overlap, so one lost packet delays one answer only and a link that returns is noticed at once.
const pollInterval = 400;
// A hidden tab polls only for its title and notifications. A stream of events would hold one of the six connections
// that a browser allows all of a host's tabs.
const hiddenRest = 900;
const pollTimeout = 1800;
// Counted from when the last answered poll was sent.
const silenceLimit = 1800;

/** @type {Map<string, Card>} */
const cards = new Map();
const opened = now();
let heardAt = -Infinity;
let polledAt = -Infinity;
let refused = false;

adoptToken();
guardGestures();
const grid = new Grid(element("#wall"));
const notifier = new Notifier(element("#notify"), complain);
setInterval(poll, pollInterval);
new Worker(new URL("static/ticker.js", root)).onmessage = () => document.hidden && poll();
setInterval(() => document.hidden || render(), 100);
document.addEventListener("visibilitychange", poll);
poll();

async function poll() {
  if (refused || (document.hidden && now() - polledAt < hiddenRest)) return;
  render();
  const askedAt = (polledAt = now());
  try {
    const response = await request("api/v1/screens", { timeout: pollTimeout });
    const states = await response.json();
    if (askedAt > heardAt) update(states, askedAt, Date.parse(response.headers.get("Screenrelay-Time") ?? ""));
  } catch (error) {
    // Any other failure is silence, which render reports.
    if (!(error instanceof Refusal) || error.status >= 500) return;
    refused = true;
    announce([]);
    for (const card of cards.values()) notifier.follow(card.name, null);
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
  const sorted = states.toSorted(byUrgency);
  announce(sorted);
  grid.change(() => {
    // Another relay's screen of the same name is another screen, and so is one created later.
    const current = new Map(sorted.map((state) => [`${state.instance}/${state.name}/${state.created_at}`, state]));
    for (const [key, card] of cards) {
      if (current.has(key)) continue;
      notifier.follow(card.name, null);
      card.remove();
      cards.delete(key);
    }
    const order = [...current].map(([key, state]) => {
      const card = cards.get(key) ?? new Card(state);
      cards.set(key, card);
      card.update(state, askedAt, answeredAt);
      notifier.follow(state.name, waitingIn(state));
      return card.element;
    });
    element("#empty").hidden = cards.size > 0;
    render();
    return order;
  });
}

/** @param {string} problem */
function complain(problem) {
  setText(element("#complaint"), problem);
  element("#complaint").togglePopover(true);
}

function render() {
  const silent = now() - Math.max(heardAt, opened) > silenceLimit;
  const summary = element("#summary");
  summary.classList.toggle("lost", silent);
  if (silent || heardAt > -Infinity) setText(summary, silent ? causes.link : count(cards.size, "screen"));
  for (const card of cards.values()) card.render(silent);
}
