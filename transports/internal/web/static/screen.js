// A screen's page: joins the link, the picture, input and what is shown.
import { addStyle, element, find, showPressed, touchScreen } from "./common/dom.js";
import { showAccessForm } from "./common/access.js";
import { loadEmbedding } from "./common/build.js";
import { embedded, query } from "./common/frame.js";
import { guardGestures } from "./common/gestures.js";
import { Notifier } from "./common/notify.js";
import { Clipboard } from "./input/clipboard.js";
import { Controls } from "./input/controls.js";
import { Field } from "./input/field.js";
import { Keyboard } from "./input/keyboard.js";
import { attachMouse } from "./input/mouse.js";
import { SoftKeyboard } from "./input/softkeyboard.js";
import { Touch } from "./input/touch.js";
import { Folder } from "./link/folder.js";
import { headStart } from "./link/headstart.js";
import { Link } from "./link/link.js";
import { Seat } from "./link/seat.js";
import { Surface } from "./picture/surface.js";
import activityStyle from "./style/activity.css";
import filesStyle from "./style/files.css";
import { ActivityPanel } from "./ui/activity.js";
import { askWhichToPaste, attachClipboardTools, receiveCopy, sayNoText, withdrawOffers } from "./ui/clipboard.js";
import { Cursor } from "./ui/cursor.js";
import { Files } from "./ui/files.js";
import { Fill } from "./ui/fill.js";
import { Follower } from "./ui/follower.js";
import { Handover } from "./ui/handover.js";
import { Power } from "./ui/power.js";
import { Help } from "./ui/help.js";
import { Statistics } from "./ui/statistics.js";
import { Status } from "./ui/status.js";
import { dismiss, dismissAll, toast } from "./ui/toast.js";
import * as tools from "./ui/tools.js";
import { Viewport } from "./ui/viewport.js";

const refusals = {
  watching: "You are watching. Take over to use the screen.",
  dimmed: "Not sent: the picture is not live.",
  long: "Not sent: the text is over the limit of 256 KiB.",
};

// The page itself must fit TCP's first window, so it has only the style of what shows at first.
addStyle(activityStyle + filesStyle);
guardGestures("#scroller, #field");
const [start, embedding] = await Promise.all([headStart(), embedded ? loadEmbedding() : null]);
const { screen } = start;
const status = new Status(screen);
const power = new Power(start, (stopping) => handover.expect(stopping ? "desktop_stopped" : null));
// The wall frames the page without its bars.
element("#app").classList.toggle("bare", query.has("bare"));
const [scroller, picture, canvas] = [element("#scroller"), element("#picture"), find("#canvas", HTMLCanvasElement)];
const viewport = new Viewport(scroller, picture, canvas, (fitted, shrink) => {
  showPressed(element("#zoom"), !fitted);
  if (!picture.hidden) link.showAt(shrink);
});
const cursor = new Cursor(picture, element("#pointer"), find("#pointer canvas", HTMLCanvasElement));
const surface = new Surface(canvas, {
  resized() {
    picture.hidden = false;
    viewport.layOut();
  },
  cursor: (shape) => cursor.reshape(shape),
});

let [dimmed, settling] = [true, false];
const statistics = new Statistics(() => link.askForReport());
const link = new Link(start, surface, {
  state: onState,
  notice: onNotice,
  pointer: (pointer) => cursor.move(pointer),
  verdict(verdict) {
    status.showVerdict(verdict);
    power.showVerdict(verdict);
    // The relay releases everything in an outage, so a key still held here must be pressed anew.
    if (verdict.cause && !dimmed) controls.letGo();
    dimmed = verdict.cause !== null;
    fill.tick(!dimmed && !settling);
    host?.showVerdict(verdict);
  },
  report: (report) => statistics.show(report),
  refused: onEnd,
});
const files = new Files(new Folder(start), () => onRefused("watching"));
const handover = new Handover(link, new Seat(start), () => files.busy);
const help = new Help(start, (answer) => handover.handBack(answer));
const notifier = new Notifier(element("#notify"), toast);
const controls = new Controls(link, {
  refused: onRefused,
  latched: tools.showLatched,
  sent(input) {
    follower.follow(input);
    fill.follow(input);
  },
});
const field = new Field(find("#field", HTMLTextAreaElement), controls, (draft) => (element("#draft").textContent = draft));
const clipboard = new Clipboard(field.element, controls, askWhichToPaste, sayNoText);
const keyboard = new Keyboard(controls, field, clipboard, leaveScreen);
const soft = new SoftKeyboard(field, (up) => showPressed(element("#soft"), up));
const follower = new Follower(canvas, viewport, soft, cursor);
const fill = new Fill(controls, (typed) => (typed && touchScreen.matches ? soft.raise() : focusScreen()));

attachMouse(picture, viewport, controls, focusScreen);
new Touch({ scroller, canvas, ring: element("#ring") }, viewport, controls, {
  pressed: focusScreen,
  tapped: (at) => follower.tap(at),
  moved: () => follower.rest(),
});
const activity = new ActivityPanel(screen);
tools.attachViewTools(viewport, () => follower.rest());
tools.attachKeyTools(controls, keyboard, field, soft);
attachClipboardTools(controls, clipboard);
for (const dialog of ["#clipboard", "#files"]) element(dialog).addEventListener("close", focusScreen);
const host = embedding && new embedding.Host({ start, link, status, handover, canvas, focusScreen, uploading: () => files.busy });

function focusScreen() {
  if (!controls.mine) return;
  field.reset();
  field.element.focus({ preventScroll: true });
}

/** Moves the keyboard's focus off the screen. If the page's buttons are hidden, its host has the next. */
function leaveScreen() {
  const buttons = [controls.mine ? "#handback" : "#close", "#takeover"].map((selector) => element(selector));
  const button = buttons.find(({ offsetParent }) => offsetParent);
  if (button) return button.focus();
  field.element.blur();
  host?.offerFocus();
}

/** @param {import("./common/api.js").Refusal} refusal after which the page connects no more, unless its host has another token */
function onEnd(refusal) {
  controls.changeHands(false);
  stopTyping();
  files.follow({ mine: false });
  notifier.follow(screen, null);
  handover.refused(refusal);
  activity.close();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  dismissAll();
  status.showRefusal(refusal);
  if (host) host.showRefusal(refusal);
  else showAccessForm(refusal, !picture.hidden);
}

/** What was typed may have been a password, so none of it outlasts the takeover. */
function stopTyping() {
  const filling = document.activeElement?.closest("#fill");
  fill.forget();
  if (filling) field.element.focus({ preventScroll: true });
  find("#clipboard", HTMLDialogElement).close();
  soft.lower();
  field.reset();
  follower.rest();
  if (viewport.showsField) viewport.fit();
}

/** @param {import("./link/protocol.js").State} state */
function onState(state) {
  const { mine } = state.lease;
  const handingBack = document.activeElement === element("#handback");
  status.showState(state);
  help.showState(state);
  notifier.follow(screen, help.waiting);
  power.showState(state);
  handover.follow(state);
  files.follow(state.lease);
  host?.showState(state);
  settling = state.lease.settling;
  if (mine === controls.mine) return;
  controls.changeHands(mine);
  if (!mine) stopTyping();
  // A displaced holder's focus stays in the field, or their next Space or Enter would press a button.
  field.element.tabIndex = mine ? 0 : -1;
  // The screen's clipboard is cleared at a change of hands.
  clipboard.copies.forget();
  withdrawOffers();
  dismiss(refusals.watching);
  if (handingBack) element("#takeover").focus();
  focusScreen();
}

/** @param {import("./link/protocol.js").Notice} notice */
function onNotice({ problem, copy, clipboard: text = "", mayHaveCopied }) {
  if (copy && controls.mine) {
    receiveCopy(clipboard.copies, text);
    clipboard.resumePaste();
  }
  if (mayHaveCopied && controls.mine) clipboard.copies.suspect();
  if (!problem) return;
  handover.expect(null);
  controls.letGo();
  fill.restore();
  toast(problem);
}

/** @param {keyof typeof refusals} why */
function onRefused(why) {
  if (why !== "watching") toast(refusals[why]);
  else if (element("#acquire").hidden) toast("This link lets you watch only.", { tone: "info" });
  else toast(refusals.watching, { tone: "info", actions: { "Take over": () => handover.takeOver() } });
}
