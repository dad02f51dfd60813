/** A TypeError or a RangeError is the engine tripping over a missing check, and tells nobody what was wrong. */
export function refusal(error) {
  if (!(error instanceof Error) || error instanceof TypeError || error instanceof RangeError) throw new Error(`an unclear error: ${error}`);
  return "refused";
}

export function must(holds, fault) {
  if (!holds) throw new Error(fault);
}
