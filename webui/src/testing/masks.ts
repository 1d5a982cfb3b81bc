/** Masks as plain rows of 0 and 1: slow, obvious, and so the oracle for the real ones. */
import * as fc from "fast-check";
import { covers, type Mask } from "../masks/mask";

export type Pixels = number[][];

export function fromPixels(rows: Pixels): Mask {
  const columns = (rows[0] ?? []).map((_, x) => {
    const values = [...rows.map((row) => row[x]), 0];
    return values.flatMap((value, y) => (value === (values[y - 1] ?? 0) ? [] : [y]));
  });
  return { height: rows.length, columns };
}

export function pixelsWhere(width: number, height: number, on: (x: number, y: number) => boolean) {
  return Array.from({ length: height }, (_, y) =>
    Array.from({ length: width }, (_, x) => Number(on(x, y))),
  );
}

export function toPixels(mask: Mask): Pixels {
  return pixelsWhere(mask.columns.length, mask.height, (x, y) => covers(mask, x, y));
}

export function pixelsOf(width: number, height: number): fc.Arbitrary<Pixels> {
  const row = fc.array(fc.constantFrom(0, 1), { minLength: width, maxLength: width });
  return fc.array(row, { minLength: height, maxLength: height });
}

export const anyPixels = fc
  .tuple(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 12 }))
  .chain(([width, height]) => pixelsOf(width, height));
