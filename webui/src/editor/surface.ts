import { Stage } from "konva/lib/Stage";
import { toScreen } from "../geometry/view";
import type { OverlayMask } from "../masks/overlay";
import { labelColor } from "../ui/labels";
import type { Drawing } from "./drawing";
import { GuideLayer, MaskLayer, PictureLayer } from "./layers";
import { newObject } from "./objects";
import { Pointer, watchPointer } from "./pointer";
import { tools } from "./tools";
import type { Viewport } from "./viewport";

const SELECTED = { fillOpacity: 0.34, outlineWidth: 2 };
const UNSELECTED = { fillOpacity: 0.2, outlineWidth: 1 };

function visibleMasks(drawing: Drawing, labels: readonly string[]): OverlayMask[] {
  if (tools.get().masksHidden) return [];
  const { mask } = drawing.stroke.get();
  const { selected, label } = drawing.get();
  const active = selected ?? drawing.objects.length;
  const objects = mask
    ? drawing.objects.toSpliced(active, 1, newObject(drawing.current?.label ?? label, mask))
    : drawing.objects;
  return objects.map(({ mask, label }, index) => ({
    mask,
    color: labelColor(labels, label),
    ...(index === active ? SELECTED : UNSELECTED),
  }));
}

/** The editor's canvas. It outlives each frame, so nothing flickers between them. */
export class Surface {
  private readonly stage: Stage;
  private readonly picture = new PictureLayer();
  private readonly masks = new MaskLayer();
  private readonly guides = new GuideLayer();
  private readonly pointer = new Pointer();
  private readonly resizes = new ResizeObserver(() => this.resize());
  /** Moving an element costs far less than redrawing a layer. */
  private readonly ring = Object.assign(document.createElement("div"), { className: "brush-ring" });

  constructor(
    private readonly element: HTMLDivElement,
    private readonly viewport: Viewport,
  ) {
    this.stage = new Stage({ container: element, listening: false });
    this.stage.add(this.picture.layer, this.masks.layer, this.guides.layer);
    element.append(this.ring);
    this.resizes.observe(element);
    this.resize();
  }

  destroy(): void {
    this.resizes.disconnect();
    this.stage.destroy();
    this.ring.remove();
  }

  /** Shows a drawing and lets the pointer edit it. Returns the function that stops both. */
  show(drawing: Drawing, picture: ImageBitmap, labels: readonly string[]): () => void {
    const { viewport, pointer } = this;
    const { width, height } = drawing.task.frame;
    const view = () => viewport.get().view;
    const showPicture = () => this.picture.show({ picture, width, height, view: view() });
    const showMasks = () => this.masks.show({ masks: visibleMasks(drawing, labels), view: view() });
    const showGuides = () => {
      const { outline, label } = drawing.get();
      this.guides.layer.visible(outline !== null);
      if (!outline) return;
      this.guides.show({
        corners: outline.corners.map((corner) => toScreen(view(), corner)),
        next: pointer.get().at,
        color: labelColor(labels, drawing.current?.label ?? label),
        excludes: outline.mode === "exclude",
      });
    };
    const showCursor = () => this.showCursor();

    const stops = [
      viewport.subscribe(showPicture),
      ...[viewport, drawing, drawing.stroke, tools].map((store) => store.subscribe(showMasks)),
      ...[viewport, drawing, pointer].map((store) => store.subscribe(showGuides)),
      ...[pointer, tools].map((store) => store.subscribe(showCursor)),
    ];
    const listening = new AbortController();
    watchPointer(this.element, { drawing, viewport, pointer }, listening.signal);
    for (const showPart of [showPicture, showMasks, showGuides, showCursor]) showPart();
    return () => {
      listening.abort();
      this.picture.release();
      for (const stop of stops) stop();
    };
  }

  private showCursor(): void {
    const { at, panning } = this.pointer.get();
    const { tool, brushSize } = tools.get();
    this.element.dataset.tool = panning ? "pan" : tool;
    this.ring.hidden = !at;
    this.ring.style.width = `${brushSize}px`;
    if (at) this.ring.style.transform = `translate(${at.x}px, ${at.y}px)`;
  }

  private resize(): void {
    const size = { width: this.element.clientWidth, height: this.element.clientHeight };
    this.masks.forget();
    this.stage.size(size);
    this.viewport.resize(size);
  }
}
