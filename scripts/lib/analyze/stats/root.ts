/**
 * Where `f` crosses zero between `inside` (f < 0) and `outside` (f >= 0), by the Illinois method.
 * The point returned is on the inside, so a bound found here agrees with a direct test of `f`.
 */
export function crossing(f: (x: number) => number, inside: number, outside: number): number {
  let [below, above] = [f(inside), f(outside)];
  let lastMoved = 0;
  for (let step = 0; step < 200; step++) {
    const tolerance = 1e-14 * Math.max(1, Math.abs(inside));
    const width = Math.abs(outside - inside);
    if (width <= 2 * tolerance) break;
    // Staying a little off both ends closes the bracket as soon as either end has converged.
    const share = Math.min(Math.max(below / (below - above), tolerance / width), 1 - tolerance / width);
    const x = inside + share * (outside - inside);
    const y = f(x);
    if (y < 0) {
      if (lastMoved < 0) above /= 2;
      [inside, below, lastMoved] = [x, y, -1];
    } else {
      if (lastMoved > 0) below /= 2;
      [outside, above, lastMoved] = [x, y, 1];
    }
  }
  return inside;
}

/** The first crossing of `f` from `inside` towards `edge`, looked for in doubling steps; undefined if there is none. */
export function firstCrossing(
  f: (x: number) => number,
  inside: number,
  edge: number,
  step: number,
): number | undefined {
  for (; inside !== edge; step *= 2) {
    const next = edge > inside ? Math.min(edge, inside + step) : Math.max(edge, inside - step);
    if (f(next) >= 0) return crossing(f, inside, next);
    inside = next;
  }
}

/** The least whole number from `least` to `most` that passes, or `most + 1`. Numbers above a passing one must pass. */
export function firstPassing(passes: (n: number) => boolean, least: number, most: number, guess = least): number {
  let [failing, passing] = [least - 1, most + 1];
  // Step away from the guess in doubling strides until the answer is bracketed, then halve the bracket.
  for (let n = Math.max(least, Math.min(most, guess)), stride = 1; passing - failing > 1; stride *= 2) {
    if (n <= failing || n >= passing) n = Math.floor((failing + passing) / 2);
    if (passes(n)) [passing, n] = [n, n - stride];
    else [failing, n] = [n, n + stride];
  }
  return passing;
}
