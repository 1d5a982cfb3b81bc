/** Draws masks at the screen's resolution, so the cost does not grow with the frame. */
import { clamp, type Size } from "../geometry/points";
import type { View } from "../geometry/view";
import type { Mask } from "./mask";
import { intersect, moveEdges, NO_SPANS, subtract, union, type Spans } from "./spans";

export interface OverlayMask {
  readonly mask: Mask;
  /** "#rrggbb" */
  readonly color: string;
  readonly fillOpacity: number;
  readonly outlineWidth: number;
}

/** A dark line beside the light one makes an outline show on white, grey and black. */
const RIM_COLOR = "#000000";
const RIM_OPACITY = 0.75;
/** Screen columns projected beyond each side, so the screen's edge gets no outline. */
const APRON = 8;

/** One RGBA pixel as a little-endian word. */
function pixel(color: string, opacity: number): number {
  const channel = (at: number) => parseInt(color.slice(at, at + 2), 16);
  return channel(1) | (channel(3) << 8) | (channel(5) << 16) | (Math.round(opacity * 255) << 24);
}

/** Zoomed out, a screen pixel shows if any of its image pixels is set: no speck is hidden. */
function project(mask: Mask, view: View, screenX: number): Spans {
  const zoomedOut = view.scale < 1;
  const first = Math.floor((screenX + (zoomedOut ? 0 : 0.5) - view.x) / view.scale);
  const end = zoomedOut ? Math.floor((screenX + 1 - view.x) / view.scale) : first + 1;
  let spans = mask.columns[first] ?? NO_SPANS;
  for (let x = first + 1; x < end; x++) spans = union(spans, mask.columns[x] ?? NO_SPANS);
  return moveEdges(
    spans,
    (y) => (zoomedOut ? Math.floor : Math.round)(y * view.scale + view.y),
    (y) => (zoomedOut ? Math.ceil : Math.round)(y * view.scale + view.y),
  );
}

/** The column at `index` once the shape has grown by `amount` pixels, or shrunk if negative. */
function offset(columns: Spans[], index: number, amount: number): Spans {
  const join = amount > 0 ? union : intersect;
  let spans = moveEdges(
    columns[index]!,
    (y) => y - amount,
    (y) => y + amount,
  );
  for (let step = 1; step <= Math.abs(amount); step++) {
    spans = join(join(spans, columns[index - step]!), columns[index + step]!);
  }
  return spans;
}

/**
 * Paints a strip of the screen. `pixels` is transposed, with a screen column in each of its rows,
 * so that a span is one run of memory. `view` is relative to the strip.
 */
export function paintOverlay(
  pixels: Uint32Array,
  { width, height }: Size,
  view: View,
  masks: readonly OverlayMask[],
): void {
  const fill = (value: number, spansAt: (index: number) => Spans) => {
    for (let x = 0; x < width; x++) {
      const spans = spansAt(x + APRON);
      const at = (edge: number) => x * height + clamp(spans[edge]!, 0, height);
      for (let edge = 0; edge < spans.length; edge += 2) pixels.fill(value, at(edge), at(edge + 1));
    }
  };
  const projected = masks.map((style) => ({
    ...style,
    columns: Array.from({ length: width + 2 * APRON }, (_, index) =>
      project(style.mask, view, index - APRON),
    ),
  }));
  for (const { color, fillOpacity, columns } of projected) {
    fill(pixel(color, fillOpacity), (x) => columns[x]!);
  }
  // Outlines go over every fill, so an object inside another stays visible.
  for (const { color, outlineWidth, columns } of projected) {
    const inset = -Math.min(outlineWidth, APRON);
    fill(pixel(RIM_COLOR, RIM_OPACITY), (x) => subtract(offset(columns, x, 1), columns[x]!));
    fill(pixel(color, 1), (x) => subtract(columns[x]!, offset(columns, x, inset)));
  }
}

/** The screen columns [left, right) that may differ between two drawings of the same view. */
export function changedColumns(
  before: readonly OverlayMask[],
  after: readonly OverlayMask[],
  view: View,
): [number, number] {
  if (before.length !== after.length) return [-Infinity, Infinity];
  let [left, right] = [Infinity, -Infinity];
  for (const [index, now] of after.entries()) {
    const was = before[index]!;
    const styles = ["color", "fillOpacity", "outlineWidth"] as const;
    if (styles.some((style) => was[style] !== now[style])) return [-Infinity, Infinity];
    if (was.mask === now.mask) continue;
    now.mask.columns.forEach((spans, x) => {
      if (spans !== was.mask.columns[x]) [left, right] = [Math.min(left, x), Math.max(right, x)];
    });
  }
  return [
    Math.floor(left * view.scale + view.x) - APRON,
    Math.ceil((right + 1) * view.scale + view.x) + APRON,
  ];
}
