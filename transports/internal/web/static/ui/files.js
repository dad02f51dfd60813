import { Refusal } from "../common/api.js";
import { element, find, instantiate, onClick, setText } from "../common/dom.js";
import { bytes, causes, count, duration } from "../common/words.js";
import { attachDrop } from "../input/drop.js";
import { toast } from "./toast.js";
import { Uploads } from "./uploads.js";

const refreshEvery = 2000;

/** @typedef {import("../link/folder.js").Entry} Entry */

/** @param {unknown} error */
function why(error) {
  return error instanceof Refusal ? error.message : causes.link;
}

/** The Files dialog, in which the holder gets, adds and deletes the screen's files. */
export class Files {
  #dialog = find("#files", HTMLDialogElement);
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  /** The names of this private takeover's files, which can be left to the bot or not. @type {Set<string>} */
  #own = new Set();
  #mine = false;
  #refreshes = 0;
  #timer = 0;
  #folder;
  #uploads;

  /**
   * @param {import("../link/folder.js").Folder} folder
   * @param {() => void} refused a file has been dropped by someone who is only watching
   */
  constructor(folder, refused) {
    this.#folder = folder;
    this.#uploads = new Uploads(folder);
    const input = find("#files-input", HTMLInputElement);
    onClick("#files-button", () => this.#open());
    onClick("#files-close", () => this.#dialog.close());
    onClick("#files-add", () => input.click());
    input.addEventListener("change", () => {
      this.#add([...(input.files ?? [])], []);
      input.value = "";
    });
    attachDrop(() => this.#mine, (files, folders) => (this.#mine ? this.#add(files, folders) : refused()));
  }

  /** Whether a file is still on its way. */
  get busy() {
    return this.#uploads.busy;
  }

  /** @param {{mine: boolean, private?: boolean}} lease */
  follow(lease) {
    element("#files-private").hidden = !lease.private;
    if (this.#mine === lease.mine) return;
    this.#mine = lease.mine;
    this.#uploads.stop();
    this.#dialog.close();
    this.#refreshes++;
    this.#own.clear();
    this.#show([]);
  }

  #open() {
    setText(element("#files-problem"), "");
    if (!this.#dialog.open) this.#dialog.showModal();
    element("#files-add").focus({ preventScroll: true });
    this.#refresh();
  }

  /** @param {string} text */
  #complain(text) {
    if (this.#dialog.open) element("#files-problem").append(`${text}\n`);
    else toast(text);
  }

  /**
   * @param {File[]} files
   * @param {string[]} folders
   */
  #add(files, folders) {
    this.#open();
    for (const name of folders) this.#complain(`Not added: ${name} is a folder. Add its files, or zip it.`);
    files.forEach(async (file) => {
      try {
        const added = await this.#uploads.add(file);
        if (added && !this.#dialog.open) toast(`${added.name} is in the screen’s files.`, { tone: "info" });
      } catch (error) {
        this.#complain(`Not added: ${file.name}: ${this.#mine ? why(error) : "the takeover ended first"}.`);
      }
      this.#refresh();
    });
  }

  /** Goes on while the dialog is open. Only the latest answer counts. */
  async #refresh() {
    clearTimeout(this.#timer);
    if (!this.#dialog.open) return;
    const turn = ++this.#refreshes;
    const listing = await this.#folder.list().catch(why);
    if (turn !== this.#refreshes) return;
    this.#timer = setTimeout(() => this.#refresh(), refreshEvery);
    if (typeof listing === "string") return setText(element("#files-status"), listing);
    this.#show(listing.files);
    const quiet = listing.files.length > 0 || this.busy ? "" : "No files yet.";
    setText(element("#files-status"), listing.downloading ? `${count(listing.downloading, "download")} in progress…` : quiet);
  }

  /**
   * Keeps the rows that stay, and with them the focus.
   * @param {Entry[]} files
   */
  #show(files) {
    const [list, before] = [element("#files-list"), this.#rows];
    this.#rows = new Map(files.map(({ name }) => [name, before.get(name) ?? this.#newRow(name)]));
    for (const [name, row] of before) if (!this.#rows.has(name)) row.remove();
    [...this.#rows.values()].forEach((row, i) => {
      const file = files[i];
      if (file.private) this.#own.add(file.name);
      if (list.children[i] !== row) list.insertBefore(row, list.children[i] ?? null);
      setText(element("small", row), `${bytes(file.size)}, ${duration(Date.now() - Date.parse(file.modified))} ago`);
      element("label", row).hidden = !this.#own.has(file.name);
      find("input", HTMLInputElement, row).checked = !file.private;
    });
  }

  /** @param {string} name */
  #newRow(name) {
    const row = instantiate("#file");
    const [save, remove, keep] = [element(".file-save", row), element(".file-delete", row), find("input", HTMLInputElement, row)];
    // With its direction overridden, fdp.exe would read exe.pdf.
    element("span", save).textContent = name.replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
    save.title = "Save on this device";
    save.onclick = () => this.#try(async () => Object.assign(document.createElement("a"), { href: await this.#folder.linkTo(name), download: name }).click());
    keep.onchange = () => this.#try(() => this.#folder.keep(name, keep.checked));
    // Nothing brings a file back, so the first press only asks.
    const arm = (/** @type {boolean} */ armed) => {
      remove.classList.toggle("danger", armed);
      remove.ariaLabel = armed ? `Delete? Press again to delete ${name}` : `Delete ${name}`;
    };
    arm(false);
    remove.onblur = () => arm(false);
    remove.onclick = () => (remove.classList.contains("danger") ? this.#try(() => this.#folder.delete(name)) : arm(true));
    return row;
  }

  /** @param {() => Promise<unknown>} change */
  async #try(change) {
    clearTimeout(this.#timer);
    this.#refreshes++; // a listing from before would undo what the person sees
    setText(element("#files-problem"), "");
    await change().catch((error) => this.#complain(`Not done: ${why(error)}.`));
    this.#refresh();
  }
}
