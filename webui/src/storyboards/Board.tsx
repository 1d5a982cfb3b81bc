import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download, Undo2 } from "lucide-react";
import { useState } from "react";
import { api, call } from "../api/client";
import { Button, LinkButton } from "../ui/Button";
import { counted } from "../ui/format";
import { Loaded, Problem } from "../ui/Notice";
import { Card } from "../ui/Section";
import { Tooltip } from "../ui/Tooltip";
import { inVideo, isBuilding, STORYBOARD, useEdit, type Storyboard, type Video } from "./api";
import { Events, Timeline } from "./Events";
import { PlayDialog } from "./PlayDialog";
import { RouteCard } from "./RouteCard";

/** All that a storyboard can hold are fetched, so that the slider needs no request. */
const MOST_KEYFRAMES = 500;
const SLIDER_REACH = 100;

export function Board({ video }: { video: Video }) {
  const query = useQuery({
    queryKey: ["storyboard", video.id, isBuilding(video)],
    queryFn: () => {
      const params = { ...inVideo(video.id), query: { frames: MOST_KEYFRAMES } };
      return call(api.GET(STORYBOARD, { params }));
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return <Loaded query={query}>{(board) => <Shown video={video} board={board} />}</Loaded>;
}

function Shown({ video, board }: { video: Video; board: Storyboard }) {
  const edit = useEdit();
  const params = inVideo(video.id);
  const [slid, setSlid] = useState<number>();
  const [playFromS, setPlayFromS] = useState<number>();
  const available = board.events.flatMap((event) => event.keyframes).length;
  const length = Math.min(available, Math.max(slid ?? board.length, board.pinned));
  const events = board.events.map((event) => ({
    ...event,
    keyframes: event.keyframes.filter(({ rank }) => rank < length),
  }));
  const keepLength = () => {
    if (!slid || slid === board.length) return;
    edit(() => call(api.PATCH(STORYBOARD, { params, body: { length: slid } })));
  };
  const exportButton = (format: "html" | "json", tip: string) => (
    <LinkButton
      to={`/api/v1/videos/${video.id}/storyboard/export?format=${format}&frames=${length || 1}`}
      reloadDocument
      download
      tip={tip}
      icon={Download}
    >
      {format.toUpperCase()}
    </LinkButton>
  );
  return (
    <>
      {board.notice && <Problem text={board.notice} />}
      <Card
        title={counted(events.length, "event")}
        text={rankingText(board)}
        tools={
          <>
            {board.dropped > 0 && (
              <Button
                tip="Let the dropped keyframes come back"
                icon={Undo2}
                variant="quiet"
                onClick={() => edit(() => call(api.DELETE(`${STORYBOARD}/dropped`, { params })))}
              >
                Restore {board.dropped}
              </Button>
            )}
            <label className="row length">
              Keyframes
              <Tooltip tip="A shorter storyboard keeps the most telling frames">
                <input
                  type="range"
                  min={Math.max(1, board.pinned)}
                  max={Math.min(available, Math.max(SLIDER_REACH, 2 * events.length, length))}
                  value={length}
                  onChange={({ target }) => setSlid(target.valueAsNumber)}
                  onPointerUp={keepLength}
                  onKeyUp={keepLength}
                />
              </Tooltip>
              <span className="figures" aria-hidden>
                {length}
              </span>
            </label>
            {exportButton("html", "One page that needs no server, and prints well")}
            {exportButton("json", "The events, keyframes and outlines as data")}
          </>
        }
      >
        <Timeline events={events} onPlay={setPlayFromS} />
        <Events videoId={video.id} events={events} onPlay={setPlayFromS} />
      </Card>
      <RouteCard videoId={video.id} route={board.map} />
      {playFromS !== undefined && (
        <PlayDialog video={video} fromS={playFromS} onClose={() => setPlayFromS(undefined)} />
      )}
    </>
  );
}

function rankingText({ outlined_frames, outdated }: Storyboard): string {
  const taught = outlined_frames
    ? `Importance was learned from ${counted(outlined_frames, "outlined frame")}.`
    : "Importance was found without labels.";
  return outdated ? `${taught} Rebuild to use the new answers.` : taught;
}
