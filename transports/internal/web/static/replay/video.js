import { Refusal } from "../common/api.js";
import { element, find, onClick, setText } from "../common/dom.js";
import { bytes, duration } from "../common/words.js";
import { explain, queryOf } from "./archive.js";
import { notATime } from "./dialogs.js";
import { day, parseTime, second, typeable } from "./time.js";

// A video is at first offered for this long on each side of the playhead.
const reach = 30 * second;

/** The form that saves a span as a video. It is no dialog, since the timeline is how a span is found. */
export class VideoForm {
  #form = element("#video");
  #fields = [find("#video-start", HTMLInputElement), find("#video-end", HTMLInputElement)];
  #speed = find("#video-speed", HTMLSelectElement);
  #skip = find("#video-skip", HTMLInputElement);
  /** The fields' times. They are kept apart from the text, which has neither milliseconds nor a zone. */
  #times = [NaN, NaN];
  #saving = new AbortController();
  #screen;
  #archive;
  #player;
  #selected;

  /**
   * @param {string} screen
   * @param {import("./archive.js").Archive} archive
   * @param {import("./player.js").Player} player
   * @param {(span: import("./time.js").Span | null) => void} selected
   */
  constructor(screen, archive, player, selected) {
    this.#screen = screen;
    this.#archive = archive;
    this.#player = player;
    this.#selected = selected;
    this.#fields.forEach((field, edge) => {
      // A time without a date is the nearest to the playhead.
      field.oninput = () => this.#set(edge, parseTime(field.value, player.at + day / 2));
      onClick(`#${field.id}-here`, () => this.#write(edge, player.at));
    });
    onClick("#video-close", () => this.close());
    onClick("#video-cancel", () => this.#saving.abort());
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
  }

  /** @param {import("./time.js").Span} recorded */
  open(recorded) {
    if (!this.#form.hidden) return;
    const { at, speed, skipStill } = this.#player;
    const middle = Math.min(Math.max(at, recorded.start), recorded.end);
    this.#write(0, Math.max(middle - reach, recorded.start));
    this.#write(1, Math.min(middle + reach, recorded.end));
    [this.#speed.value, this.#skip.checked, this.#form.hidden] = [String(speed), skipStill, false];
    this.#say("");
    element("#video-save").focus();
  }

  close() {
    this.#saving.abort();
    this.#form.hidden = true;
    this.#selected(null);
    element("#track").focus();
  }

  /**
   * @param {number} edge
   * @param {number} time
   */
  #write(edge, time) {
    this.#fields[edge].value = typeable(time);
    this.#set(edge, time);
  }

  /**
   * @param {number} edge
   * @param {number} time
   */
  #set(edge, time) {
    this.#times[edge] = time;
    const [start, end] = this.#times;
    this.#selected(start < end ? { start, end } : null);
    setText(element("#video-length"), start < end ? duration(end - start) : "");
  }

  async #submit() {
    const [[since, until], unread] = [this.#times, this.#fields[this.#times.findIndex(Number.isNaN)]];
    if (unread) return this.#say(notATime(unread.value), true);
    if (since >= until) return this.#say("The end must come after the start.", true);
    if (this.#form.classList.contains("busy")) return;
    const { signal } = (this.#saving = new AbortController());
    this.#form.classList.add("busy");
    element("#video-cancel").focus();
    this.#say("Making the video… A busy hour takes some minutes.");
    try {
      const video = await this.#fetch(queryOf({ since, until, speed: this.#speed.value, skip_still: this.#skip.checked }), signal);
      const name = `${this.#screen}-${typeable(since).replace(" ", "-").replaceAll(":", "")}.webm`;
      download(video, name);
      this.#say(`Sent to your downloads: ${name}, ${bytes(video.size)}`);
    } catch (error) {
      if (signal.aborted) this.#say("Cancelled. Nothing was saved.");
      else this.#say(`Nothing was saved. ${error instanceof Refusal ? explain(error) : "The relay can’t be reached, or broke off."}`, true);
    }
    const focused = document.activeElement === element("#video-cancel");
    this.#form.classList.remove("busy");
    if (focused) element("#video-save").focus();
  }

  /**
   * The relay makes the whole video before it answers, so only the sending has a share that is done.
   * @param {URLSearchParams} query
   * @param {AbortSignal} signal
   */
  async #fetch(query, signal) {
    const progress = find("progress", HTMLProgressElement, this.#form);
    progress.removeAttribute("value");
    const { body, headers } = await this.#archive.request(`video?${query}`, { signal });
    const size = Number(headers.get("Content-Length"));
    this.#say(`Fetching the video${size ? `, ${bytes(size)}` : ""}…`);
    const counter = new TransformStream({
      transform(chunk, onward) {
        if (size) progress.value += chunk.length / size;
        onward.enqueue(chunk);
      },
    });
    return new Response(body?.pipeThrough(counter), { headers: { "Content-Type": "video/webm" } }).blob();
  }

  /** @param {string} text */
  #say(text, fault = false) {
    const status = element("#video-status");
    status.classList.toggle("fault", fault);
    setText(status, text);
    if (text) status.scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {Blob} file
 * @param {string} name
 */
function download(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60 * second, href);
}
