let slept = 0;
let skew = Date.now() - performance.now();

/**
 * Milliseconds on a clock that never goes back and, unlike performance.now,
 * runs on while the device sleeps: a picture must look old when the lid opens.
 */
export function now() {
  const running = performance.now();
  const jump = Date.now() - running - skew;
  skew += jump;
  if (jump > 1000) slept += jump;
  return running + slept;
}

/**
 * Resolves to true once a condition holds, or to false after so many milliseconds.
 * @param {() => unknown} holds
 */
export async function until(holds, patience = Infinity) {
  for (const began = now(); !holds(); await new Promise((later) => setTimeout(later, 20))) {
    if (now() - began > patience) return false;
  }
  return true;
}
