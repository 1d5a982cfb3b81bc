import { useQuery } from "@tanstack/react-query";
import { api, call, inProject } from "../api/client";
import type { Frame } from "../api/types";
import { useProject } from "../projects/project";
import { counted } from "../ui/format";
import { Thumbnail } from "../ui/Frames";
import { Loaded } from "../ui/Notice";
import { Tooltip } from "../ui/Tooltip";

const SHOWN_PER_CLUSTER = 48;

interface Props {
  count: number;
  onOpen: (cluster: { title: string; frames: Frame[] }) => void;
}

export function Clusters({ count, onOpen }: Props) {
  const { id, importing } = useProject();
  const clusters = useQuery({
    queryKey: ["clusters", id, count, importing],
    queryFn: () => {
      const params = { ...inProject(id), query: { count, shown: SHOWN_PER_CLUSTER } };
      return call(api.GET("/api/v1/projects/{project_id}/clusters", { params }));
    },
    staleTime: 60_000,
  });
  return (
    <Loaded query={clusters}>
      {({ items }) => (
        <ul className="gallery" aria-label="Clusters">
          {items.map(({ size, frames }, index) => {
            const name = `Cluster of ${counted(size, "frame")}`;
            const title =
              size > frames.length ? `${name}: the ${frames.length} most typical` : name;
            return (
              <li key={index}>
                <Tooltip tip="Open this cluster">
                  <button
                    className="tile cluster"
                    aria-label={name}
                    onClick={() => onOpen({ title, frames })}
                  >
                    <span className="mosaic">
                      {frames.slice(0, frames.length < 4 ? 1 : 4).map((frame) => (
                        <Thumbnail key={frame.id} frame={frame} />
                      ))}
                    </span>
                    <span className="tile-badges row">
                      <span className="badge">{counted(size, "frame")}</span>
                    </span>
                  </button>
                </Tooltip>
              </li>
            );
          })}
        </ul>
      )}
    </Loaded>
  );
}
