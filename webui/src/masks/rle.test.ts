import * as fc from "fast-check";
import { expect, test } from "vitest";
import { anyPixels, fromPixels, toPixels } from "../testing/masks";
import { emptyMask } from "./mask";
import { decodeRle, encodeRle } from "./rle";

test("runs go down the columns", () => {
  const mask = fromPixels([
    [0, 1, 1],
    [0, 0, 1],
  ]);
  expect(encodeRle(mask)).toEqual({ size: [2, 3], counts: "2111" });
});

test("long runs and negative differences are written as pycocotools writes them", () => {
  const columns = [...emptyMask({ width: 3840, height: 2160 }).columns];
  columns[1000] = [100, 2160];
  columns[1001] = [0, 7, 900, 903];
  columns[3839] = [2159, 2160];
  const rle = { size: [2160, 3840], counts: "T_mQ2cP2mk0`oM[hRk5N" };
  expect(encodeRle({ height: 2160, columns })).toEqual(rle);
  expect(decodeRle(rle).columns).toEqual(columns);
});

test("any mask survives a round trip", async () => {
  await fc.assert(
    fc.property(anyPixels, (pixels) => {
      const decoded = decodeRle(encodeRle(fromPixels(pixels)));
      expect(toPixels(decoded)).toEqual(pixels);
      expect(decoded).toEqual(fromPixels(pixels));
    }),
  );
});

test("runs of length zero are read", () => {
  // Runs 1, 1, 0, 2: two set runs with nothing between them.
  expect(decodeRle({ size: [4, 1], counts: "1101" }).columns).toEqual([[1, 4]]);
});
