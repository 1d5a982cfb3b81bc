import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ScanSearch } from "lucide-react";
import { useState } from "react";
import { api, ApiError, call, inProject } from "../api/client";
import type { Frame } from "../api/types";
import { useLiveRefetch } from "../api/useLiveRefetch";
import { ModelDownloads } from "../exchange/ModelDownloads";
import { useProject } from "../projects/project";
import { LinkButton } from "../ui/Button";
import { FrameDialog } from "../ui/FrameDialog";
import { MaskOverlay, Thumbnail } from "../ui/Frames";
import { LabelPicker } from "../ui/LabelPicker";
import { labelColor } from "../ui/labels";
import { Loaded, Notice } from "../ui/Notice";
import { Card } from "../ui/Section";
import { Tooltip } from "../ui/Tooltip";

const SHOWN = 12;
/** Finding the best scores the whole pool, so it must not follow every answer. */
const REFRESH_MS = 10_000;

export function BestFinds({
  label,
  onLabel,
}: {
  label: string;
  onLabel: (to: string | null) => void;
}) {
  const { id, labels, model_version } = useProject();
  const [enlarged, setEnlarged] = useState<Frame>();
  const best = useQuery({
    queryKey: ["best", id, label],
    queryFn: () => {
      const params = { ...inProject(id), query: { label, limit: SHOWN } };
      return call(api.GET("/api/v1/projects/{project_id}/predictions/best", { params }));
    },
    placeholderData: keepPreviousData,
    enabled: model_version > 0,
  });
  useLiveRefetch(best, model_version, REFRESH_MS);
  const noModel = !model_version || (best.error instanceof ApiError && best.error.status === 409);

  const tools = (
    <>
      {labels.length > 1 && <LabelPicker labels={labels} value={label} onChange={onLabel} />}
      {!noModel && <ModelDownloads label={label} />}
    </>
  );
  return (
    <Card
      title="What the model finds"
      text="The highest scores in the pool. Above 0 is positive."
      tools={tools}
    >
      {noModel ? (
        <Notice
          icon={ScanSearch}
          title="This label has no model yet"
          text="It needs a positive and a negative answer. If it is rare, look for its first examples."
        >
          <LinkButton
            to={`explore?${new URLSearchParams({ label })}`}
            tip="Search by picture, or browse clusters"
          >
            Find examples
          </LinkButton>
        </Notice>
      ) : (
        <Loaded query={best}>
          {({ items }) => (
            <ul className="gallery">
              {items.map(({ frame, score, mask }) => (
                <li key={frame.id}>
                  <Tooltip tip={frame.name}>
                    <button className="tile" onClick={() => setEnlarged(frame)}>
                      <Thumbnail frame={frame} />
                      {mask && <MaskOverlay rle={mask} color={labelColor(labels, label)} />}
                      <span className="tile-badges row">
                        <span className="badge figures">{score.toFixed(2)}</span>
                      </span>
                    </button>
                  </Tooltip>
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      )}
      {enlarged && <FrameDialog frame={enlarged} show={setEnlarged} />}
    </Card>
  );
}
