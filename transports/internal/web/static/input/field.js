// A soft keyboard reports Backspace only when there is something to delete.
const padding = " ".repeat(32);
const longest = 256;

/**
 * The unseen text field that holds the focus. Dead keys, input methods and
 * soft keyboards write into it, and the difference is typed on the screen.
 */
export class Field {
  /** A soft keyboard composes every word, so its drafts are typed too, and corrected. */
  soft = false;
  #controls;
  #typed = padding;
  #composing = false;

  /**
   * @param {HTMLTextAreaElement} element
   * @param {import("./controls.js").Controls} controls
   * @param {(draft: string) => void} showDraft
   */
  constructor(element, controls, showDraft) {
    this.element = element;
    this.#controls = controls;
    element.addEventListener("compositionstart", () => (this.#composing = true));
    element.addEventListener("compositionupdate", ({ data }) => showDraft(this.soft ? "" : data));
    element.addEventListener("compositionend", () => {
      this.#composing = false;
      showDraft("");
      this.#typeDifference();
    });
    element.addEventListener("input", () => (this.soft || !this.#composing) && this.#typeDifference());
    element.addEventListener("focus", () => this.reset());
    element.addEventListener("blur", () => this.reset());
  }

  /** Forgets what was typed: the screen's caret has moved, and it may have been a password. */
  reset() {
    if (this.#composing && !this.soft) return;
    this.#composing = false;
    this.element.value = this.#typed = padding;
    this.element.setSelectionRange(padding.length, padding.length);
  }

  #typeDifference() {
    const [before, after] = [[...this.#typed], [...this.element.value]];
    this.#typed = this.element.value;
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    for (let i = same; i < before.length; i++) this.#controls.tap({ key: "Backspace", modifiers: 0 });
    const text = after.slice(same).join("");
    const delivered = !text || this.#controls.tap({ text });
    const exhausted = after.length < padding.length || after.length > longest;
    if (!delivered || (exhausted && !this.#composing)) this.reset();
  }
}
