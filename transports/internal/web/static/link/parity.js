// The Cauchy Reed-Solomon code of docs/protocol.md, over GF(256).

const power = new Uint8Array(510);
const logarithm = new Uint8Array(256);
for (let i = 0, x = 1; i < 255; i++) {
  power[i] = power[i + 255] = x;
  logarithm[x] = i;
  x = (x << 1) ^ (x & 0x80 ? 0x11d : 0);
}

/** @param {number} value */
function inverse(value) {
  return power[255 - logarithm[value]];
}

/**
 * Adds source, divided by divisor, to target.
 * @param {Uint8Array} target
 * @param {Uint8Array} source
 * @param {number} divisor
 */
function addQuotient(target, source, divisor) {
  const shift = 255 - logarithm[divisor];
  for (let i = 0; i < source.length; i++) {
    if (source[i] !== 0) target[i] ^= power[shift + logarithm[source[i]]];
  }
}

/**
 * Gauss-Jordan elimination. No pivot is zero, as every square part of a Cauchy matrix is invertible.
 * @param {Uint8Array[]} equations
 */
function solve(equations) {
  for (const [i, equation] of equations.entries()) {
    equations[i] = new Uint8Array(equation.length);
    addQuotient(equations[i], equation, equation[i]);
    for (const [j, other] of equations.entries()) {
      if (j !== i && other[i] !== 0) addQuotient(other, equations[i], inverse(other[i]));
    }
  }
}

/**
 * A message's own shards, in order, from as many of any kind.
 * @param {Map<number, Uint8Array>} shards by index
 */
export function restore(shards) {
  const own = Array.from({ length: shards.size }, (_, index) => index);
  const missing = own.filter((index) => !shards.has(index));
  // An equation is the coefficients of the missing shards, then their sum.
  const equations = [...shards].filter(([r]) => r >= own.length).map(([r, sum]) => {
    const equation = new Uint8Array(missing.length + sum.length);
    equation.set(missing.map((c) => inverse(r ^ c)));
    equation.set(sum, missing.length);
    for (const [c, shard] of shards) {
      if (c < own.length) addQuotient(equation.subarray(missing.length), shard, r ^ c);
    }
    return equation;
  });
  solve(equations);
  return own.map((index) => shards.get(index) ?? equations[missing.indexOf(index)].subarray(missing.length));
}
