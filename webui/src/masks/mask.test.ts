import * as fc from "fast-check";
import { expect, test } from "vitest";
import { imagePoint, type ImagePoint } from "../geometry/points";
import { capsule, polygon } from "../geometry/shapes";
import { fromPixels, pixelsOf, pixelsWhere, toPixels } from "../testing/masks";
import { emptyMask, paint } from "./mask";
import { changedColumns, paintOverlay, type OverlayMask } from "./overlay";

const [width, height] = [14, 11];
// Irrational steps keep edges off pixel centres, where either answer would be right.
const coordinate = fc.integer({ min: -20, max: 70 }).map((step) => (step * Math.SQRT2) / 5);
const point = fc.tuple(coordinate, coordinate).map(([x, y]) => imagePoint(x, y + Math.PI / 9));
const radius = fc.integer({ min: 2, max: 20 }).map((step) => (step * Math.E) / 9);
const mode = fc.constantFrom("include" as const, "exclude" as const);

function distanceToSegment(x: number, y: number, a: ImagePoint, b: ImagePoint): number {
  const [dx, dy] = [b.x - a.x, b.y - a.y];
  const along = ((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy) || 0;
  const t = Math.max(0, Math.min(1, along));
  return Math.hypot(x - a.x - t * dx, y - a.y - t * dy);
}

test("a brush changes exactly the pixels within its radius of the stroke", async () => {
  await fc.assert(
    fc.property(pixelsOf(width, height), point, point, radius, mode, (before, a, b, r, mode) => {
      const expected = pixelsWhere(width, height, (x, y) =>
        distanceToSegment(x + 0.5, y + 0.5, a, b) <= r ? mode === "include" : before[y]![x] === 1,
      );
      expect(paint(fromPixels(before), capsule(a, b, r), mode)).toEqual(fromPixels(expected));
    }),
  );
});

test("a polygon fills the pixels that a horizontal ray finds inside it", async () => {
  await fc.assert(
    fc.property(fc.array(point, { minLength: 3, maxLength: 8 }), (corners) => {
      const inside = (x: number, y: number) =>
        corners.filter((a, index) => {
          const b = corners.at(index - 1)!;
          return a.y > y !== b.y > y && x < a.x + ((y - a.y) / (b.y - a.y)) * (b.x - a.x);
        }).length % 2;
      const filled = paint(emptyMask({ width, height }), polygon(corners), "include");
      expect(toPixels(filled)).toEqual(
        pixelsWhere(width, height, (x, y) => inside(x + 0.5, y + 0.5) === 1),
      );
    }),
  );
});

test("an edit shares the columns it leaves alone, and no edit returns the same mask", () => {
  const dab = capsule(imagePoint(3, 3), imagePoint(3, 3), 2);
  const before = fromPixels(pixelsWhere(width, height, (_, y) => y > 8));
  const after = paint(before, dab, "include");
  expect(after.columns[3]).not.toBe(before.columns[3]);
  expect(after.columns[9]).toBe(before.columns[9]);
  expect(paint(after, dab, "include")).toBe(after);
});

const style = { color: "#ff0000", fillOpacity: 0.5, outlineWidth: 2 };
const screen = { width: 90, height: 60 };

function drawn(masks: OverlayMask[], scale: number): Uint32Array {
  const pixels = new Uint32Array(screen.width * screen.height);
  paintOverlay(pixels, screen, { scale, x: 3, y: 2 }, masks);
  return pixels;
}

test("the overlay is red exactly where the mask is set", async () => {
  await fc.assert(
    fc.property(pixelsOf(width, height), fc.integer({ min: 1, max: 5 }), (source, scale) => {
      const pixels = drawn([{ ...style, mask: fromPixels(source) }], scale);
      const at = (x: number, y: number) =>
        source[Math.floor((y - 2) / scale)]?.[Math.floor((x - 3) / scale)] === 1;
      const red = (x: number, y: number) => (pixels[x * screen.height + y]! & 0xff) === 0xff;
      expect(pixelsWhere(90, 60, red).join()).toBe(pixelsWhere(90, 60, at).join());
    }),
  );
});

test("a lone pixel shows however far out the view is", async () => {
  await fc.assert(
    fc.property(fc.nat(width - 1), fc.nat(height - 1), (atX, atY) => {
      const mask = fromPixels(pixelsWhere(width, height, (x, y) => x === atX && y === atY));
      expect(drawn([{ ...style, mask }], 0.13)).toContain(0xff0000ff);
    }),
  );
});

test("nothing differs outside the columns said to have changed", async () => {
  await fc.assert(
    fc.property(pixelsOf(width, height), point, mode, (source, at, mode) => {
      const before = { ...style, mask: fromPixels(source) };
      const after = { ...style, mask: paint(before.mask, capsule(at, at, 1), mode) };
      const [left, right] = changedColumns([before], [after], { scale: 6, x: 3, y: 2 });
      const old = drawn([before], 6);
      const stale = drawn([after], 6).some((value, index) => {
        const x = Math.floor(index / screen.height);
        return value !== old[index] && (x < left || x >= right);
      });
      expect(stale).toBe(false);
    }),
  );
});
