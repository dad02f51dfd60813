// Files dragged onto the page. Left to the browser, one would open in place of the viewer.

/**
 * @param {() => boolean} welcome whether a drop would be taken
 * @param {(files: File[], folders: string[]) => void} dropped
 */
export function attachDrop(welcome, dropped) {
  const show = (/** @type {boolean} */ dropping) => document.body.classList.toggle("dropping", dropping && welcome());
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    show(true);
  });
  addEventListener("dragleave", () => show(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    show(false);
    /** @type {[File[], string[]]} */
    const [files, folders] = [[], []];
    for (const item of event.dataTransfer.items) {
      const file = item.getAsFile();
      if (file && item.webkitGetAsEntry()?.isDirectory) folders.push(file.name);
      else if (file) files.push(file);
    }
    dropped(files, folders);
  });
}
