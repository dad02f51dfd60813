import { describeMarks } from "../common/activity.js";
import { element } from "../common/dom.js";

/**
 * Labels a card that needs attention.
 * @param {HTMLElement} card
 * @param {import("./card.js").ScreenState | null} state null while it is not known
 */
export function showMarks(card, state) {
  const marks = state ? describeMarks(state.activity) : [];
  if (state?.freshness.state === "stale") marks.push({ kind: "stale", label: "Stale", detail: "" });
  const row = element(".marks", card);
  const version = JSON.stringify(marks);
  if (row.dataset.version === version) return;
  row.dataset.version = version;
  row.replaceChildren(...marks.map(({ kind, label, detail }, place) => {
    const mark = Object.assign(document.createElement("span"), { textContent: place === 0 ? detail : "" });
    mark.prepend(Object.assign(document.createElement("strong"), { textContent: label }));
    mark.dataset.mark = kind;
    return mark;
  }));
}
