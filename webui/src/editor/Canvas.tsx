import { use, useLayoutEffect, useRef } from "react";
import { LabelNames } from "../ui/labels";
import type { Drawing } from "./drawing";
import { Surface } from "./surface";
import { tools } from "./tools";
import type { Viewport } from "./viewport";

interface Props {
  drawing: Drawing;
  /** Missing while it loads. */
  picture?: ImageBitmap;
  viewport: Viewport;
}

export function Canvas({ drawing, picture, viewport }: Props) {
  const labels = use(LabelNames);
  const element = useRef<HTMLDivElement>(null);
  const surface = useRef<Surface>(null);

  useLayoutEffect(() => {
    const created = (surface.current = new Surface(element.current!, viewport));
    return () => created.destroy();
  }, [viewport]);

  useLayoutEffect(() => {
    viewport.fit(drawing.task.frame);
    // A hidden seed could be accepted unseen.
    tools.set({ masksHidden: false });
  }, [viewport, drawing]);

  useLayoutEffect(
    () => picture && surface.current!.show(drawing, picture, labels),
    [viewport, drawing, picture, labels],
  );

  return (
    <div
      ref={element}
      className="canvas"
      role="img"
      aria-label={drawing.task.frame.name}
      style={{ visibility: picture ? "visible" : "hidden" }}
    />
  );
}
