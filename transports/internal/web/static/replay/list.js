import { element, find, instantiate, setText } from "../common/dom.js";
import { beginningOf, Excerpt } from "./journal.js";
import { clock, longDate } from "./time.js";
import { describe, kindOf, kinds } from "./words.js";

/** @typedef {import("./journal.js").Entry} Entry */

// More is fetched this many CSS pixels before the list's end comes into view.
const margin = 300;

/** The list of entries. It follows the playhead, until the person scrolls it. */
export class List {
  excerpt;
  #scroller = element("#entries");
  #list = element("#entries ol");
  #resume = element("#follow");
  #listener;
  /** @type {Map<number, HTMLElement>} by seq */
  #rows = new Map();
  /** @type {HTMLElement | undefined} */
  #current;
  #following = true;
  #time = NaN;

  /**
   * @param {import("./journal.js").Read} read
   * @param {{chosen(entry: Entry): void, changed(): void, failed(error: unknown): void}} listener
   */
  constructor(read, listener) {
    this.#listener = listener;
    const filter = find("#filter", HTMLSelectElement);
    const open = () => new Excerpt(read, kinds[filter.value], () => this.#fill());
    this.excerpt = open();
    filter.onchange = () => {
      this.excerpt = open();
      this.follow();
      this.#fill();
    };
    this.#resume.onclick = () => {
      this.follow();
      listener.changed();
    };
    this.#scroller.addEventListener("scroll", () => this.#scrolled());
    new ResizeObserver(() => this.#reveal()).observe(this.#scroller);
  }

  /** Goes back to following the playhead. */
  follow() {
    [this.#following, this.#time] = [true, NaN];
    this.#resume.hidden = true;
  }

  /**
   * @param {number} time
   * @param {Entry | null} chosen
   */
  render(time, chosen) {
    if (this.#following && !this.excerpt.covers(time) && time !== this.#time) this.excerpt.follow(time).catch(this.#listener.failed);
    const resumed = Number.isNaN(this.#time);
    this.#time = time;
    const row = this.#rows.get((chosen ?? this.excerpt.entryAt(time))?.seq ?? 0);
    if (row === this.#current && !resumed) return;
    const focused = this.#list.contains(document.activeElement);
    this.#current?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    this.#current = row;
    this.#placeTabStop();
    if (focused && chosen && row) element("button", row).focus({ preventScroll: true });
    this.#reveal();
  }

  /** Tab passes the whole list in one step, since the arrow keys walk it. */
  #placeTabStop() {
    const stop = this.#current ?? this.#list.firstElementChild;
    for (const row of this.#rows.values()) element("button", row).tabIndex = row === stop ? 0 : -1;
  }

  #reveal() {
    if (!this.#following || !this.excerpt.covers(this.#time) || this.#inView()) return;
    const row = this.#current;
    this.#scroller.scrollTop = row ? row.offsetTop - (this.#scroller.clientHeight - row.offsetHeight) / 2 : 0;
  }

  /** Without a current row, the playhead is before the first. */
  #inView(slack = 0) {
    const { scrollTop, clientHeight } = this.#scroller;
    const { offsetTop = 0, offsetHeight = 0 } = this.#current ?? {};
    return offsetTop + slack * offsetHeight >= scrollTop - 1 && offsetTop + (1 - slack) * offsetHeight <= scrollTop + clientHeight + 1;
  }

  #scrolled() {
    if (this.#following && this.excerpt.covers(this.#time) && !this.#inView(1)) [this.#following, this.#resume.hidden] = [false, false];
    this.#fetchMore();
  }

  #fetchMore() {
    const { scrollTop, clientHeight, scrollHeight } = this.#scroller;
    if (clientHeight === 0) return;
    if (scrollTop < margin && !this.excerpt.atStart) this.excerpt.extend(-1).catch(this.#listener.failed);
    else if (scrollHeight - scrollTop - clientHeight < margin) this.excerpt.extend(1).catch(this.#listener.failed);
  }

  /** Rows that stay keep their element, and with it the focus, and their place in the window. */
  #fill() {
    const { entries, atStart, atEnd } = this.excerpt;
    const rows = new Map(entries.map((entry) => [entry.seq, this.#rows.get(entry.seq) ?? this.#rowOf(entry)]));
    const anchor = [...rows.values()].findLast((row) => row.isConnected);
    const place = anchor ? anchor.offsetTop - this.#scroller.scrollTop : 0;
    for (const [seq, row] of this.#rows) if (!rows.has(seq)) row.remove();
    let [next, date] = [this.#list.firstElementChild, ""];
    for (const row of rows.values()) {
      if (row === next) next = row.nextElementSibling;
      else this.#list.insertBefore(row, next);
      const heading = element(".date", row);
      [heading.hidden, date] = [heading.textContent === date, String(heading.textContent)];
    }
    this.#rows = rows;
    this.#placeTabStop();
    setText(element("#entries > p"), !atEnd ? "Loading…" : atStart && entries.length === 0 ? "No entries" : "No later entries");
    const shift = anchor ? anchor.offsetTop - this.#scroller.scrollTop - place : 0;
    if (shift) this.#scroller.scrollTop += shift;
    this.#listener.changed();
    this.#reveal();
    this.#fetchMore();
  }

  /** @param {Entry} entry */
  #rowOf(entry) {
    const [row, { what, detail }] = [instantiate("#entry"), describe(entry)];
    const texts = { ".date": longDate(beginningOf(entry)), time: clock(beginningOf(entry)), strong: what, small: detail };
    for (const [selector, text] of Object.entries(texts)) element(selector, row).textContent = text;
    row.dataset.kind = kindOf(entry);
    element("button", row).onclick = () => this.#listener.chosen(entry);
    return row;
  }
}
