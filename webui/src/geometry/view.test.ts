import * as fc from "fast-check";
import { expect, test } from "vitest";
import { distance, imagePoint, screenPoint } from "./points";
import { fitView, panView, toImage, toScreen, zoomView } from "./view";

const between = (min: number, max: number) => fc.double({ min, max, noNaN: true });
const offset = between(-4000, 4000);
const view = fc.record({ scale: between(0.02, 40), x: offset, y: offset });
const point = fc.tuple(offset, offset).map(([x, y]) => screenPoint(x, y));
const size = (min: number, max: number) =>
  fc.record({ width: fc.integer({ min, max }), height: fc.integer({ min, max }) });

test("screen to image and back is the same place", async () => {
  await fc.assert(
    fc.property(view, point, (view, at) => {
      expect(distance(toScreen(view, toImage(view, at)), at)).toBeLessThan(1e-6);
    }),
  );
});

test("zooming keeps what is under the pointer there", async () => {
  await fc.assert(
    fc.property(view, point, between(0.01, 100), (view, at, factor) => {
      const zoomed = zoomView(view, at, factor);
      expect(distance(toImage(zoomed, at), toImage(view, at))).toBeLessThan(1e-6);
    }),
  );
});

test("panning carries what was grabbed along", async () => {
  await fc.assert(
    fc.property(view, point, point, (view, from, to) => {
      const panned = panView(view, from, to);
      expect(distance(toImage(panned, to), toImage(view, from))).toBeLessThan(1e-6);
    }),
  );
});

test("a fitted image is whole and centred", async () => {
  await fc.assert(
    fc.property(size(1, 10_000), size(200, 3000), (image, screen) => {
      const fitted = fitView(image, screen);
      const corner = toScreen(fitted, imagePoint(image.width, image.height));
      expect(Math.min(fitted.x, fitted.y)).toBeGreaterThanOrEqual(0);
      expect(screen.width - corner.x).toBeCloseTo(fitted.x);
      expect(screen.height - corner.y).toBeCloseTo(fitted.y);
    }),
  );
});
