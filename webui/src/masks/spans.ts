/** The covered parts of one column: [start, end, start, end...], strictly ascending, ends excluded. */
export type Spans = readonly number[];

export const NO_SPANS: Spans = [];

function combine(a: Spans, b: Spans, keep: (inA: boolean, inB: boolean) => boolean): Spans {
  const result: number[] = [];
  let i = 0;
  let j = 0;
  while (i < a.length || j < b.length) {
    const y = Math.min(a[i] ?? Infinity, b[j] ?? Infinity);
    while (a[i] === y) i++;
    while (b[j] === y) j++;
    if (keep(i % 2 === 1, j % 2 === 1) !== (result.length % 2 === 1)) result.push(y);
  }
  return result;
}

export const union = (a: Spans, b: Spans) => combine(a, b, (inA, inB) => inA || inB);
export const subtract = (a: Spans, b: Spans) => combine(a, b, (inA, inB) => inA && !inB);
export const intersect = (a: Spans, b: Spans) => combine(a, b, (inA, inB) => inA && inB);

export function sameSpans(a: Spans, b: Spans): boolean {
  return a === b || (a.length === b.length && a.every((y, index) => y === b[index]));
}

/** Moves every start and end, then drops the spans that vanished and joins those that met. */
export function moveEdges(
  spans: Spans,
  start: (y: number) => number,
  end: (y: number) => number,
): Spans {
  const result: number[] = [];
  for (let index = 0; index < spans.length; index += 2) {
    const top = start(spans[index]!);
    const bottom = end(spans[index + 1]!);
    if (top >= bottom) continue;
    if (top <= (result.at(-1) ?? -Infinity)) result[result.length - 1] = bottom;
    else result.push(top, bottom);
  }
  return result;
}
