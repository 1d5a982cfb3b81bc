import type { UseQueryResult } from "@tanstack/react-query";
import { Check, ImageOff, SkipForward } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { keepKeysOnPage } from "../actions/ActionButton";
import { LabelName } from "../ui/labels";

interface Props {
  name: string;
  picture: UseQueryResult<ImageBitmap>;
  ticked: boolean;
  skipped: boolean;
  /** The labels to name on the tile. */
  labels: readonly string[];
  underCursor: boolean;
  onPoint: () => void;
  onTick: () => void;
  onSkip: () => void;
}

export function Tile({ name, picture, ticked, skipped, labels, underCursor, ...on }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const bitmap = picture.data;
  useLayoutEffect(() => {
    if (bitmap) canvas.current?.getContext("2d")?.drawImage(bitmap, 0, 0);
  }, [bitmap]);
  return (
    <button
      className="tile"
      role="checkbox"
      aria-checked={ticked}
      aria-label={name}
      data-skipped={skipped}
      data-cursor={underCursor}
      onMouseDown={keepKeysOnPage}
      onFocus={on.onPoint}
      onPointerMove={on.onPoint}
      onClick={(event) => (event.altKey ? on.onSkip() : on.onTick())}
      onContextMenu={(event) => {
        event.preventDefault();
        on.onSkip();
      }}
    >
      {bitmap && <canvas ref={canvas} width={bitmap.width} height={bitmap.height} />}
      {picture.isError && (
        <span className="notice caption">
          <ImageOff /> {picture.error.message}
        </span>
      )}
      <span className="tick">{ticked && <Check />}</span>
      <span className="row wrap tile-badges">
        {skipped && (
          <span className="badge">
            <SkipForward /> Skipped
          </span>
        )}
        {labels.map((label) => (
          <span key={label} className="badge">
            <LabelName label={label} />
          </span>
        ))}
      </span>
    </button>
  );
}
