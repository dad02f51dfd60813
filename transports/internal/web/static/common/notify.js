// The browser's own notifications of requests for help, and the bell that turns them on.
// A service worker shows them, as Chrome on Android demands. That also lets any tab close what another has shown.
import { linkTo, root } from "./api.js";
import { showPressed } from "./dom.js";
import { framed } from "./frame.js";

const choiceKey = `screenrelay notify ${root.pathname}`;
const blocked = "This browser has not allowed notifications. Allow them in its settings for this site.";
// Both need HTTPS or localhost. A frame leaves notifying to the page around it.
const possible = "Notification" in window && "serviceWorker" in navigator && !framed;

/** @typedef {{reason: string, id?: string}} Request a screen's page knows no id, and Hermes' bot gives none */

export class Notifier {
  #bell;
  #complain;
  /** @type {Map<string, Request | null>} by screen */
  #waiting = new Map();
  /** @type {Promise<ServiceWorkerRegistration> | undefined} */
  #worker;

  /**
   * @param {HTMLElement} bell a hidden button
   * @param {(problem: string) => void} complain
   */
  constructor(bell, complain) {
    this.#bell = bell;
    this.#complain = complain;
    if (!possible) return;
    bell.hidden = false;
    bell.addEventListener("click", () => this.#toggle());
    addEventListener("storage", ({ key }) => key === choiceKey && this.#applyChoice());
    navigator.serviceWorker.onmessage = ({ data: page }) => new URL(page).pathname !== location.pathname && location.assign(linkTo(page));
    this.#applyChoice();
  }

  /**
   * @param {string} screen
   * @param {Request | null} request the one that waits for a person, if any
   */
  follow(screen, request) {
    if (!possible || JSON.stringify(request) === JSON.stringify(this.#waiting.get(screen))) return;
    this.#waiting.set(screen, request);
    this.#enqueue(screen);
  }

  async #toggle() {
    if (chosen()) localStorage.removeItem(choiceKey);
    else if ((await Notification.requestPermission()) === "granted") localStorage.setItem(choiceKey, "on");
    else this.#complain(blocked);
    this.#applyChoice();
  }

  #applyChoice() {
    showPressed(this.#bell, chosen());
    for (const screen of this.#waiting.keys()) this.#enqueue(screen);
  }

  /**
   * Tabs take turns, since Chrome loses track of a notification that one shows while another lists them.
   * @param {string} screen
   */
  #enqueue(screen) {
    navigator.locks.request(choiceKey, () => this.#settle(screen)).catch((error) => {
      this.#worker = undefined;
      this.#complain(`Notifications are not working: ${error.message}`);
    });
  }

  /**
   * All tabs share a note of the request last shown, so none brings back what the person has swiped away.
   * Should the note reach a tab late, the tag still makes one of the two.
   * @param {string} screen
   */
  async #settle(screen) {
    const request = chosen() && this.#waiting.get(screen);
    const tag = new URL(`screens/${encodeURIComponent(screen)}/`, root).href;
    const noteKey = `screenrelay notified ${tag}`;
    if (!chosen() && !localStorage.getItem(noteKey)) return;
    // Starting it before any request comes also finds out whether it can be started.
    const worker = await (this.#worker ??= startWorker());
    /** @type {Request | null} */
    const noted = JSON.parse(localStorage.getItem(noteKey) ?? "null");
    if (request) localStorage.setItem(noteKey, JSON.stringify(same(request, noted) ? { ...noted, ...request } : request));
    else localStorage.removeItem(noteKey);
    if (request && same(request, noted)) return;
    // One that merely replaced another would come without a sound.
    if (noted || !request) for (const shown of await worker.getNotifications({ tag })) shown.close();
    if (request) await worker.showNotification(`${screen} needs help`, { tag, body: request.reason, requireInteraction: true });
  }
}

function chosen() {
  return Notification.permission === "granted" && localStorage.getItem(choiceKey) !== null;
}

/**
 * @param {Request} request
 * @param {Request | null} other
 */
function same(request, other) {
  return request.reason === other?.reason && (!request.id || !other.id || request.id === other.id);
}

/** No page is in the worker's scope, so `navigator.serviceWorker.ready` would never tell that it is active. */
async function startWorker() {
  const registration = await navigator.serviceWorker.register(new URL("static/notifier.js", root));
  const coming = registration.installing ?? registration.waiting;
  while (coming && !registration.active && coming.state !== "redundant") {
    await new Promise((changed) => coming.addEventListener("statechange", changed, { once: true }));
  }
  return registration;
}
