import { Check, Maximize2, ScanSearch } from "lucide-react";
import { useState } from "react";
import type { Frame } from "../api/types";
import { Button } from "../ui/Button";
import { FrameDialog } from "../ui/FrameDialog";
import { Thumbnail } from "../ui/Frames";

interface Props {
  frames: readonly Frame[];
  ticked: ReadonlySet<number>;
  onToggle: (frame: Frame) => void;
  onSimilar: (frame: Frame) => void;
}

export function Results({ frames, ticked, onToggle, onSimilar }: Props) {
  const [enlarged, setEnlarged] = useState<Frame>();
  return (
    <>
      <ul className="gallery" aria-label="Frames">
        {frames.map((frame) => (
          <li key={frame.id}>
            <button
              className="tile"
              role="checkbox"
              aria-checked={ticked.has(frame.id)}
              aria-label={frame.name}
              onClick={() => onToggle(frame)}
            >
              <Thumbnail frame={frame} />
              <span className="tick">{ticked.has(frame.id) && <Check />}</span>
            </button>
            <span className="row tile-tools">
              <Button tip="More like this" icon={ScanSearch} onClick={() => onSimilar(frame)} />
              <Button tip="Enlarge" icon={Maximize2} onClick={() => setEnlarged(frame)} />
            </span>
          </li>
        ))}
      </ul>
      {enlarged && <FrameDialog frame={enlarged} show={setEnlarged} />}
    </>
  );
}
