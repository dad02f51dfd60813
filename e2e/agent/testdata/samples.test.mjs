// Prints actions of each vendor, with what vendors.html must log for each on a screen of 1280x720.
// `tsc -p examples` holds them to the SDKs: it fails if an SDK gains an action or a field that no sample has.

/** @import Anthropic from "@anthropic-ai/sdk" */
/** @import OpenAI from "openai" */
/** @import { FunctionCall, Interactions } from "@google/genai" */

/** @type {{[B in Anthropic.ComputerToolUseBlock as B["name"]]: [Required<B["input"]>, string]}} */
const anthropic = {
  mouse_move: [{ coordinate: [300, 400] }, ""],
  cursor_position: [{}, ""],
  left_mouse_down: [{}, "down0@300,400"],
  left_mouse_up: [{}, "up0@300,400"],
  left_click: [{ coordinate: [320, 400], text: "shift" }, "shift+down0@320,400 shift+up0@320,400"],
  right_click: [{ coordinate: null, text: null }, "down2@320,400 up2@320,400"],
  middle_click: [{ coordinate: [340, 400], text: null }, "down1@340,400 up1@340,400"],
  double_click: [{ coordinate: [360, 400], text: null }, "down0@360,400 up0@360,400 down0x2@360,400 up0x2@360,400"],
  triple_click: [
    { coordinate: [380, 400], text: null },
    "down0@380,400 up0@380,400 down0x2@380,400 up0x2@380,400 down0x3@380,400 up0x3@380,400",
  ],
  left_click_drag: [{ start_coordinate: [400, 400], coordinate: [420, 400], text: null }, "down0@400,400 up0@420,400"],
  scroll: [{ coordinate: null, scroll_direction: "down", scroll_amount: 2, text: null }, "wheel0,240@420,400"],
  key: [{ text: "ctrl+b", repeat: 2 }, "ctrl+b ctrl+b"],
  hold_key: [{ text: "x", duration: 0.01 }, "x"],
  type: [{ text: "hi" }, "h i"],
  wait: [{ duration: 0 }, ""],
  screenshot: [{}, ""],
  zoom: [{ region: [0, 0, 100, 100] }, ""],
};

/** @type {(name: string, input: object) => Required<Anthropic.ToolUseBlock>} */
const block = (name, input) => ({ type: "tool_use", id: "toolu_1", caller: { type: "direct" }, toolset_name: "computer", name, input });

/** @typedef {OpenAI.Responses.ComputerAction | NonNullable<OpenAI.Responses.ResponseComputerToolCall["action"]>} OpenAIAction */

/** @type {{[A in OpenAIAction as A["type"]]: [Required<A>, string]}} */
const openai = {
  click: [{ type: "click", button: "left", x: 300, y: 450, keys: ["CTRL", "SHIFT"] }, "ctrl+shift+down0@300,450 ctrl+shift+up0@300,450"],
  double_click: [{ type: "double_click", x: 320, y: 450, keys: null }, "down0@320,450 up0@320,450 down0x2@320,450 up0x2@320,450"],
  drag: [
    { type: "drag", path: [{ x: 340, y: 450 }, { x: 650, y: 550 }, { x: 360, y: 450 }], keys: ["SHIFT"] },
    "shift+down0@340,450 shift+mark shift+up0@360,450",
  ],
  move: [{ type: "move", x: 650, y: 550, keys: ["META"] }, "meta+mark"],
  scroll: [{ type: "scroll", x: 380, y: 450, scroll_x: 230, scroll_y: -10, keys: [] }, "wheel240,-120@380,450"],
  keypress: [{ type: "keypress", keys: ["CTRL", "B"] }, "ctrl+b"],
  type: [{ type: "type", text: "ok" }, "o k"],
  wait: [{ type: "wait" }, ""],
  screenshot: [{ type: "screenshot" }, ""],
};

/** @type {Record<OpenAI.Responses.ComputerAction.Click["button"], string>} */
const buttons = { left: "down0@400,450 up0@400,450", right: "down2@400,450 up2@400,450", wheel: "down1@400,450 up1@400,450", back: "at#1", forward: "at#2" };

/** @type {Required<OpenAI.Responses.ResponseComputerToolCall>} */
const computerCall = {
  type: "computer_call", id: "cu_1", call_id: "call_1", status: "completed", pending_safety_checks: [],
  action: { type: "keypress", keys: ["META", "Y"] },
  actions: [{ type: "keypress", keys: ["META", "Y"] }, { type: "keypress", keys: ["ARROWLEFT"] }],
};

// Gemini's SDK types only the call. Its names and arguments are those of Google's guide to computer use.
/** @type {(name: string, args: object) => Required<Omit<FunctionCall, "partialArgs">>} */
const call = (name, args) => ({ id: "1", name, args: { ...args, intent: "to test" }, willContinue: false });

/** @type {Required<Interactions.FunctionCallStep>} */
const step = { type: "function_call", id: "1", name: "press_key", arguments: { key: "Escape" } };

// The test asks for pictures 400 wide, in whose pixels these scroll.
const gemini = [
  [call("click_at", { x: 250, y: 500 }), "down0@320,360 up0@320,360"],
  [call("hover_at", { x: 508, y: 764 }), "mark"],
  [call("type_text_at", { x: 275, y: 500, text: "a" }), "down0@352,360 up0@352,360 ctrl+a Delete a Enter"],
  [call("type_text_at", { x: 300, y: 500, text: "b", press_enter: false, clear_before_typing: false }), "down0@384,360 up0@384,360 b"],
  [call("key_combination", { keys: "Control+Shift+Y" }), "ctrl+shift+Y"],
  [call("scroll_document", { direction: "down" }), "PageDown"],
  [call("scroll_document", { direction: "right" }), "wheel600,0@640,360"],
  [call("scroll_at", { x: 250, y: 500, direction: "down" }), "wheel0,600@320,360"],
  [call("drag_and_drop", { x: 250, y: 500, destination_x: 300, destination_y: 750 }), "down0@320,360 up0@384,540"],
  [call("go_back", {}), "at#1"],
  [call("go_forward", {}), "at#2"],
  [call("click", { x: 275, y: 500 }), "down0@352,360 up0@352,360"],
  [call("right_click", { x: 275, y: 500 }), "down2@352,360 up2@352,360"],
  [call("middle_click", { x: 275, y: 500 }), "down1@352,360 up1@352,360"],
  [call("key_down", { key: "Shift" }), ""],
  [call("mouse_down", { x: 300, y: 500 }), "shift+down0@384,360"],
  [call("press_key", { key: "ArrowRight" }), "shift+ArrowRight"],
  [call("press_key", { key: "q" }), "shift+Q"],
  [call("key_up", { key: "Shift" }), ""],
  [call("mouse_up", { x: 250, y: 500 }), "up0@320,360"],
  [call("hotkey", { keys: ["Meta", "Y"] }), "meta+y"],
  [call("type", { text: "c" }), "c"],
  [call("scroll", { x: 300, y: 500, direction: "up", magnitude_in_pixels: 110 }), "wheel0,-360@384,360"],
  [call("open_web_browser", {}), ""],
  [step, "Escape"],
];

console.log(JSON.stringify({
  anthropic: Object.entries(anthropic).map(([name, [input, want]]) => [block(name, input), want]),
  openai: [
    ...Object.values(openai),
    ...Object.entries(buttons).map(([button, want]) => [{ type: "click", button, x: 400, y: 450 }, want]),
    [computerCall, "meta+y ArrowLeft"],
  ],
  gemini,
}));
