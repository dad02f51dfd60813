// What the wall and the activity panel both say of a stuck or blank screen.

/** @typedef {{stuck: boolean, stuck_reason?: "no_effect" | "cycle", blank: boolean}} Marks */

/**
 * The marks that are set, gravest first.
 * @param {Marks} marks
 */
export function describeMarks({ stuck, stuck_reason: reason, blank }) {
  const why = reason === "cycle" ? "The bot keeps returning to the same pictures" : "The bot’s actions change nothing";
  return [
    ...(stuck ? [{ kind: "stuck", label: "Stuck", detail: why }] : []),
    ...(blank ? [{ kind: "blank", label: "Blank", detail: "The screen shows only one colour" }] : []),
  ];
}
