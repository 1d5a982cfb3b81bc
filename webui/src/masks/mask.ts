import { clamp, type Size } from "../geometry/points";
import type { Shape } from "../geometry/shapes";
import { moveEdges, NO_SPANS, sameSpans, subtract, union, type Spans } from "./spans";

/**
 * An immutable mask at the frame's full size. An edit shares every column it leaves alone, so
 * a brush stroke costs, and undo keeps, only what changed, however large the frame.
 */
export interface Mask {
  readonly height: number;
  readonly columns: readonly Spans[];
}

export type PaintMode = "include" | "exclude";

export function emptyMask({ width, height }: Size): Mask {
  return { height, columns: new Array<Spans>(width).fill(NO_SPANS) };
}

export function isEmpty(mask: Mask): boolean {
  return mask.columns.every((spans) => spans.length === 0);
}

export function sameMask(a: Mask, b: Mask): boolean {
  return a.columns.every((spans, x) => sameSpans(spans, b.columns[x] ?? NO_SPANS));
}

export function covers(mask: Mask, x: number, y: number): boolean {
  const spans = mask.columns[Math.floor(x)] ?? NO_SPANS;
  return spans.filter((edge) => edge <= y).length % 2 === 1;
}

/** Adds or removes the pixels whose centres lie in the shape. Returns `mask` itself if none change. */
export function paint(mask: Mask, shape: Shape, mode: PaintMode): Mask {
  const apply = mode === "include" ? union : subtract;
  const toRow = (y: number) => clamp(Math.round(y), 0, mask.height);
  const columns = mask.columns.slice();
  const last = Math.min(columns.length - 1, Math.floor(shape.right));
  let changed = false;
  for (let x = Math.max(0, Math.floor(shape.left)); x <= last; x++) {
    const spans = apply(columns[x]!, moveEdges(shape.crossings(x + 0.5), toRow, toRow));
    if (sameSpans(spans, columns[x]!)) continue;
    columns[x] = spans;
    changed = true;
  }
  return changed ? { height: mask.height, columns } : mask;
}
