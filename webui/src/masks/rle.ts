/**
 * COCO's compressed RLE. Runs go down the columns and start with background. From the fourth on,
 * each is stored as its difference from the run two before, in signed groups of five bits.
 */
import type { Mask } from "./mask";

export interface Rle {
  /** [height, width] */
  size: number[];
  counts: string;
}

const FIRST_CHARACTER = 48;
const VALUE_BITS = 0x1f;
const SIGN_BIT = 0x10;
const MORE_BIT = 0x20;

function runsToText(runs: number[]): string {
  let text = "";
  runs.forEach((run, index) => {
    let value = index > 2 ? run - runs[index - 2]! : run;
    let more = true;
    while (more) {
      const group = value & VALUE_BITS;
      value >>= 5;
      more = value !== (group & SIGN_BIT ? -1 : 0);
      text += String.fromCharCode(FIRST_CHARACTER + (more ? group | MORE_BIT : group));
    }
  });
  return text;
}

function textToRuns(text: string): number[] {
  const runs: number[] = [];
  let value = 0;
  let weight = 1;
  for (const character of text) {
    const group = character.charCodeAt(0) - FIRST_CHARACTER;
    value += (group & VALUE_BITS) * weight;
    weight *= 32;
    if (group & MORE_BIT) continue;
    if (group & SIGN_BIT) value -= weight;
    runs.push(runs.length > 2 ? value + runs.at(-2)! : value);
    value = 0;
    weight = 1;
  }
  return runs;
}

/** Two edges at one place cancel: they bound nothing. */
function addEdge(edges: number[], edge: number): void {
  if (edges.at(-1) === edge) edges.pop();
  else edges.push(edge);
}

export function encodeRle({ height, columns }: Mask): Rle {
  const edges: number[] = [];
  columns.forEach((spans, x) => spans.forEach((y) => addEdge(edges, x * height + y)));
  const total = height * columns.length;
  if (edges.at(-1) !== total) edges.push(total);
  const runs = edges.map((edge, index) => edge - (edges[index - 1] ?? 0));
  return { size: [height, columns.length], counts: runsToText(runs) };
}

export function decodeRle({ size: [height = 0, width = 0], counts }: Rle): Mask {
  const columns = Array.from({ length: width }, (): number[] => []);
  let position = 0;
  textToRuns(counts).forEach((run, index) => {
    const end = position + run;
    while (index % 2 === 1 && position < end) {
      const x = Math.floor(position / height);
      const stop = Math.min(end, (x + 1) * height);
      addEdge(columns[x]!, position - x * height);
      addEdge(columns[x]!, stop - x * height);
      position = stop;
    }
    position = end;
  });
  return { height, columns };
}
