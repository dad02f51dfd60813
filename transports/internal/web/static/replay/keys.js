// The keys that the focused control has its own use for.
const ownKeys = [
  { of: "input:not([type=checkbox]), dialog *", keys: /./ },
  { of: "select", keys: /^(Arrow|Page|Home|End|Enter| |\w$)/ },
  { of: "button, a, input", keys: /^(Enter| )$/ },
  { of: ".scroller:not(.fitted), .absence, #caption p", keys: /^Arrow/ },
];

/**
 * @param {Record<string, ((event: KeyboardEvent) => unknown) | undefined>} shortcuts by key, with letters in lower case
 */
export function attachShortcuts(shortcuts) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const run = shortcuts[key?.length === 1 ? key.toLowerCase() : key];
    const modified = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (!run || modified || !(target instanceof Element) || document.querySelector("#app[hidden]")) return;
    if (ownKeys.some(({ of, keys }) => target.matches(of) && keys.test(key))) return;
    event.preventDefault();
    run(event);
  });
}
