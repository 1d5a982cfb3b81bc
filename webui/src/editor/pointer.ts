import { belongsToFocus } from "../actions/useKeys";
import { distance, imagePoint, screenPoint, type ScreenPoint } from "../geometry/points";
import { capsule } from "../geometry/shapes";
import { toImage, toScreen } from "../geometry/view";
import type { PaintMode } from "../masks/mask";
import { Store } from "../ui/store";
import type { Drawing } from "./drawing";
import { tools } from "./tools";
import type { Viewport } from "./viewport";

/** In screen pixels: how near counts as on a corner, and how far a click may slip. */
const CORNER_REACH = 8;
const CLICK_SLIP = 4;
const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;

interface Drag {
  move(from: ScreenPoint, to: ScreenPoint): void;
  end?(): void;
}

interface Press {
  at: ScreenPoint;
  /** The drawing as it was, for a double click to return to. */
  before: ReturnType<Drawing["get"]>;
  dragged: boolean;
}

export class Pointer extends Store<{ at: ScreenPoint | null; panning: boolean }> {
  constructor() {
    super({ at: null, panning: false });
  }
}

/** Turns what a mouse, pen or finger does on `element` into edits, until `signal` aborts. */
export function watchPointer(
  element: HTMLElement,
  { drawing, viewport, pointer }: { drawing: Drawing; viewport: Viewport; pointer: Pointer },
  signal: AbortSignal,
): void {
  let drag: (Drag & { last: ScreenPoint }) | null = null;
  let spaceHeld = false;
  let [firstPress, lastPress]: (Press | undefined)[] = [];

  const locate = (event: MouseEvent) => {
    const { left, top } = element.getBoundingClientRect();
    return screenPoint(event.clientX - left, event.clientY - top);
  };

  function brush(start: ScreenPoint, mode: PaintMode): Drag {
    const move = (from: ScreenPoint, to: ScreenPoint) => {
      const { view } = viewport.get();
      const radius = Math.max(0.5, tools.get().brushSize / 2 / view.scale);
      const place = (point: ScreenPoint) => {
        const { x, y } = toImage(view, point);
        // A brush of about one pixel could fall between centres and paint nothing.
        return radius < 1 ? imagePoint(Math.floor(x) + 0.5, Math.floor(y) + 0.5) : imagePoint(x, y);
      };
      drawing.paint(capsule(place(from), place(to), radius), mode);
    };
    move(start, start);
    return { move, end: () => drawing.finishStroke() };
  }

  function panOrSelect(start: ScreenPoint, selects: boolean): Drag {
    let moved = false;
    return {
      move(from, to) {
        if (!moved && distance(start, to) < CLICK_SLIP) return;
        viewport.pan(moved ? from : start, to);
        moved = true;
      },
      end() {
        if (selects && !moved) drawing.selectAt(toImage(viewport.get().view, start));
      },
    };
  }

  function placeCorner(at: ScreenPoint, mode: PaintMode): void {
    const { view } = viewport.get();
    const corners = (drawing.get().outline?.corners ?? []).map((it) => toScreen(view, it));
    if (corners.length >= 3 && distance(corners[0]!, at) < CORNER_REACH) drawing.closeOutline();
    else if (!corners.length || distance(corners.at(-1)!, at) >= CLICK_SLIP) {
      drawing.addCorner(toImage(view, at), mode);
    }
  }

  function press(event: PointerEvent): void {
    if (drag || !event.isPrimary || event.button > RIGHT_BUTTON) return;
    (document.activeElement as HTMLElement | null)?.blur();
    element.setPointerCapture(event.pointerId);
    const at = locate(event);
    [firstPress, lastPress] = [lastPress, { at, before: drawing.get(), dragged: false }];
    const { tool } = tools.get();
    const pans = spaceHeld || event.button === MIDDLE_BUTTON;
    if (pans || tool === "select") {
      drag = { ...panOrSelect(at, !pans), last: at };
      return;
    }
    tools.set({ masksHidden: false });
    const excludes = tool === "eraser" || event.altKey || event.button === RIGHT_BUTTON;
    const mode = excludes ? "exclude" : "include";
    if (tool === "polygon") placeCorner(at, mode);
    else drag = { ...brush(at, mode), last: at };
  }

  function move(event: PointerEvent): void {
    if (!event.isPrimary) return;
    // A fast stroke has several points to a frame. Pages served over plain HTTP get only the last.
    const points = (isSecureContext && drag ? event.getCoalescedEvents() : []).map(locate);
    const at = locate(event);
    for (const point of points.length ? points : [at]) {
      drag?.move(drag.last, point);
      if (drag) drag.last = point;
    }
    if (drag && lastPress && distance(lastPress.at, at) >= CLICK_SLIP) lastPress.dragged = true;
    pointer.set({ at });
  }

  function release(event: PointerEvent): void {
    if (!event.isPrimary) return;
    drag?.end?.();
    drag = null;
  }

  function doubleClick(): void {
    // Two quick strokes from one spot also count as a double click.
    if (!firstPress || firstPress.dragged || lastPress?.dragged) return;
    const { before } = firstPress;
    if (before.outline) {
      drawing.closeOutline();
      // The first click may have closed the polygon already, and the second begun another.
      if (drawing.get().history !== before.history) drawing.set({ outline: null });
    } else {
      drawing.set(before);
      viewport.fit();
    }
  }

  function wheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
    viewport.zoom(Math.exp(-pixels / 400), locate(event));
  }

  function holdSpace(held: boolean): void {
    spaceHeld = held;
    pointer.set({ panning: held });
  }

  function key(event: KeyboardEvent): void {
    if (event.key === " ") holdSpace(event.type === "keydown" && !belongsToFocus(event));
  }

  const options = { signal, passive: false };
  element.addEventListener("pointerdown", press, options);
  element.addEventListener("pointermove", move, options);
  element.addEventListener("pointerup", release, options);
  element.addEventListener("pointercancel", release, options);
  element.addEventListener("pointerleave", () => pointer.set({ at: null }), options);
  element.addEventListener("dblclick", doubleClick, options);
  element.addEventListener("wheel", wheel, options);
  element.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  window.addEventListener("keydown", key, options);
  window.addEventListener("keyup", key, options);
  window.addEventListener("blur", () => holdSpace(false), options);
}
