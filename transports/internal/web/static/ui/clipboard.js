// The Clipboard dialog, and what the page says about copying and pasting.
import { find, onClick } from "../common/dom.js";
import { dismiss, toast } from "./toast.js";

const offer = "Text was copied on the screen.";
const question = "Paste from which clipboard?";
const noText = "Not pasted: only text can be pasted, and this device’s clipboard has none.";

/**
 * @param {import("../input/controls.js").Controls} controls
 * @param {import("../input/clipboard.js").Clipboard} clipboard
 */
export function attachClipboardTools(controls, clipboard) {
  const dialog = find("#clipboard", HTMLDialogElement);
  const text = find("#clipboard textarea", HTMLTextAreaElement);
  const closing = (/** @type {() => void} */ action) => () => {
    action();
    dialog.close();
  };
  onClick("#clipboard-button", () => {
    text.value = clipboard.copies.text;
    dialog.showModal();
    text.select();
  });
  onClick("#clipboard-paste", closing(() => clipboard.paste(text.value === clipboard.copies.text ? "" : text.value)));
  onClick("#clipboard-type", closing(() => controls.sendText("text", text.value)));
  onClick("#clipboard-cancel", () => dialog.close());
  dialog.addEventListener("close", () => (text.value = ""));
}

/**
 * @param {import("../input/copies.js").Copies} copies
 * @param {string} text copied on the screen; empty for a picture or a file, or if the screen gives out no text
 */
export async function receiveCopy(copies, text) {
  withdrawOffers();
  if (await copies.receive(text)) return;
  toast(offer, { tone: "info", actions: { "Copy here": () => copies.receive(text) } });
}

/** @param {{screen(): void, device(): void}} paste */
export function askWhichToPaste({ screen, device }) {
  withdrawOffers();
  toast(question, { tone: "info", actions: { "The screen’s": screen, "This device’s": device } });
}

export function sayNoText() {
  withdrawOffers();
  toast(noText);
}

/** Dismisses the toasts about the clipboard, which a later copy or paste has outdated. */
export function withdrawOffers() {
  dismiss(offer);
  dismiss(question);
  dismiss(noText);
}
