import { useEffect, useRef } from "react";
import type { Frame } from "../api/types";
import { drawOverlay } from "../masks/canvas";
import { decodeRle, type Rle } from "../masks/rle";
import "./frames.css";

const OVERLAY_PX = 384;

export function Thumbnail({ frame }: { frame: Frame }) {
  return <img src={frame.thumbnail_url} alt={frame.name} loading="lazy" draggable={false} />;
}

/** Lies exactly over a thumbnail in a tile, since both keep the frame's shape. */
export function MaskOverlay({ rle, color }: { rle: Rle; color: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const mask = decodeRle(rle);
    const scale = OVERLAY_PX / Math.max(mask.height, mask.columns.length);
    const size = {
      width: Math.ceil(mask.columns.length * scale),
      height: Math.ceil(mask.height * scale),
    };
    const context = Object.assign(canvas.current!, size).getContext("2d")!;
    const style = { color, fillOpacity: 0.3, outlineWidth: 3 };
    drawOverlay(context, 0, size, { scale, x: 0, y: 0 }, [{ mask, ...style }]);
  }, [rle, color]);
  return <canvas ref={canvas} />;
}
