import { clamp, imagePoint, screenPoint } from "./points";
import type { ImagePoint, ScreenPoint, Size } from "./points";

/** Where the image lies on the screen: screen = image * scale + (x, y). */
export interface View {
  readonly scale: number;
  readonly x: number;
  readonly y: number;
}

const MARGIN = 12;
const MIN_SCALE = 0.01;
const MAX_SCALE = 64;

export function toImage(view: View, point: ScreenPoint): ImagePoint {
  return imagePoint((point.x - view.x) / view.scale, (point.y - view.y) / view.scale);
}

export function toScreen(view: View, point: ImagePoint): ScreenPoint {
  return screenPoint(point.x * view.scale + view.x, point.y * view.scale + view.y);
}

export function fitView(image: Size, screen: Size): View {
  const scale = clamp(
    Math.min(
      (screen.width - 2 * MARGIN) / image.width,
      (screen.height - 2 * MARGIN) / image.height,
    ),
    MIN_SCALE,
    MAX_SCALE,
  );
  return {
    scale,
    x: (screen.width - image.width * scale) / 2,
    y: (screen.height - image.height * scale) / 2,
  };
}

/** Zooms so that what lies under `anchor` stays there. */
export function zoomView(view: View, anchor: ScreenPoint, factor: number): View {
  const scale = clamp(view.scale * factor, MIN_SCALE, MAX_SCALE);
  const fixed = toImage(view, anchor);
  return { scale, x: anchor.x - fixed.x * scale, y: anchor.y - fixed.y * scale };
}

export function panView(view: View, from: ScreenPoint, to: ScreenPoint): View {
  return { ...view, x: view.x + to.x - from.x, y: view.y + to.y - from.y };
}
