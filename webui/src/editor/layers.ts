/** The canvas's three layers. Each redraws alone, so a brush stroke never redraws the picture. */
import { Layer } from "konva/lib/Layer";
import { Shape } from "konva/lib/Shape";
import { clamp, type ScreenPoint } from "../geometry/points";
import type { View } from "../geometry/view";
import { drawOverlay } from "../masks/canvas";
import { changedColumns, type OverlayMask } from "../masks/overlay";

/** From this zoom on, pixels are shown as squares, as the mask's are. */
const SHARP_SCALE = 6;
const CORNER_RADIUS = 3.5;

/** A layer that draws the latest scene it was given, at most once to an animation frame. */
abstract class SceneLayer<Scene> {
  readonly layer = new Layer({ listening: false });
  private scene?: Scene;

  constructor() {
    const sceneFunc = ({ _context: context }: { _context: CanvasRenderingContext2D }) => {
      if (this.scene) this.draw(context, this.scene);
    };
    this.layer.add(new Shape({ sceneFunc }));
  }

  show(scene: Scene): void {
    this.scene = scene;
    this.layer.batchDraw();
  }

  /** Lets go of the scene, whose picture may be freed. The pixels stay until the next draw. */
  release(): void {
    this.scene = undefined;
  }

  protected abstract draw(context: CanvasRenderingContext2D, scene: Scene): void;
}

interface PictureScene {
  picture: ImageBitmap;
  width: number;
  height: number;
  view: View;
}

export class PictureLayer extends SceneLayer<PictureScene> {
  protected draw(context: CanvasRenderingContext2D, scene: PictureScene): void {
    const { scale, x, y } = scene.view;
    context.imageSmoothingEnabled = scale < SHARP_SCALE;
    context.imageSmoothingQuality = "medium";
    context.drawImage(scene.picture, x, y, scene.width * scale, scene.height * scale);
  }
}

interface MaskScene {
  masks: readonly OverlayMask[];
  view: View;
}

/** Repaints only the strip of the screen in which a mask has changed. */
export class MaskLayer extends SceneLayer<MaskScene> {
  private drawn?: MaskScene;

  constructor() {
    super();
    this.layer.clearBeforeDraw(false);
  }

  /** Resizing a canvas wipes it. */
  forget(): void {
    this.drawn = undefined;
  }

  protected draw(context: CanvasRenderingContext2D, scene: MaskScene): void {
    const ratio = this.layer.getCanvas().getPixelRatio();
    const { width, height } = context.canvas;
    const { scale, x, y } = scene.view;
    const view = { scale: scale * ratio, x: x * ratio, y: y * ratio };
    const [from, to] =
      this.drawn?.view === scene.view
        ? changedColumns(this.drawn.masks, scene.masks, view)
        : [0, width];
    this.drawn = scene;
    const left = clamp(from, 0, width);
    const size = { width: clamp(to, 0, width) - left, height };
    if (size.width <= 0 || height === 0) return;

    const masks = scene.masks.map((it) => ({
      ...it,
      outlineWidth: Math.ceil(it.outlineWidth * ratio),
    }));
    drawOverlay(context, left, size, view, masks);
  }
}

interface GuideScene {
  /** An open polygon's corners, and the pointer to which its next edge would go. */
  corners: readonly ScreenPoint[];
  next: ScreenPoint | null;
  color: string;
  excludes: boolean;
}

export class GuideLayer extends SceneLayer<GuideScene> {
  protected draw(context: CanvasRenderingContext2D, scene: GuideScene): void {
    const { corners, next, color, excludes } = scene;
    const edges = new Path2D();
    for (const { x, y } of next ? [...corners, next] : corners) edges.lineTo(x, y);
    context.lineJoin = "round";
    context.fillStyle = excludes ? "#00000055" : `${color}33`;
    context.fill(edges, "evenodd");
    Object.assign(context, { strokeStyle: "black", lineWidth: 3.5 }).stroke(edges);
    context.setLineDash(excludes ? [6, 4] : []);
    Object.assign(context, { strokeStyle: color, lineWidth: 1.5 }).stroke(edges);
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: "black", fillStyle: "white" });
    corners.forEach(({ x, y }, index) => {
      context.beginPath();
      context.arc(x, y, CORNER_RADIUS * (index === 0 ? 1.6 : 1), 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    });
  }
}
