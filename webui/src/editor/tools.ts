import { clamp } from "../geometry/points";
import { Store } from "../ui/store";

export type Tool = "select" | "brush" | "eraser" | "polygon";

const BRUSH_SIZES = { min: 2, max: 240 };

interface ToolSettings {
  tool: Tool;
  /** The brush's diameter on the screen, so zooming in gives a finer brush. */
  brushSize: number;
  masksHidden: boolean;
  lastLabel: string;
}

/** Settings that carry over from one frame to the next. */
export const tools = new Store<ToolSettings>({
  tool: "brush",
  brushSize: 36,
  masksHidden: false,
  lastLabel: "",
});

export function scaleBrush(factor: number): void {
  const size = (factor > 1 ? Math.ceil : Math.floor)(tools.get().brushSize * factor);
  tools.set({ brushSize: clamp(size, BRUSH_SIZES.min, BRUSH_SIZES.max) });
}
