import type { Size } from "../geometry/points";
import type { View } from "../geometry/view";
import { paintOverlay, type OverlayMask } from "./overlay";

const scratch = document.createElement("canvas").getContext("2d")!;

/** Replaces a strip of a canvas, from column `left` on, with the masks. All is in device pixels. */
export function drawOverlay(
  context: CanvasRenderingContext2D,
  left: number,
  strip: Size,
  view: View,
  masks: readonly OverlayMask[],
): void {
  const image = new ImageData(strip.height, strip.width);
  paintOverlay(new Uint32Array(image.data.buffer), strip, { ...view, x: view.x - left }, masks);
  Object.assign(scratch.canvas, { width: image.width, height: image.height });
  scratch.putImageData(image, 0, 0);
  // The strip was painted transposed; this swaps x and y back.
  context.setTransform(0, 1, 1, 0, left, 0);
  context.imageSmoothingEnabled = false;
  context.clearRect(0, 0, image.width, image.height);
  context.drawImage(scratch.canvas, 0, 0);
}
