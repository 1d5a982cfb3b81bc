import type { Frame } from "../api/types";
import { Dialog } from "./Dialog";
import { formatTimecode } from "./format";

type Show = (frame: Frame | undefined) => void;

/** A frame at full size, only to look at. It is closed by showing no frame. */
export function FrameDialog({ frame, show }: { frame: Frame; show: Show }) {
  const time = frame.time_s === null ? "" : `, at ${formatTimecode(frame.time_s)}`;
  return (
    <Dialog
      wide
      title={frame.name}
      description={`${frame.width} × ${frame.height} pixels${time}`}
      onClose={() => show(undefined)}
    >
      <img className="enlarged" src={frame.image_url} alt="" />
    </Dialog>
  );
}
