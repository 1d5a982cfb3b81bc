import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, CheckCheck, ImageUp } from "lucide-react";
import { useState } from "react";
import { useLocation, useNavigate } from "react-router";
import { api, call, inProject } from "../api/client";
import type { Frame } from "../api/types";
import { NoFrames } from "../imports/NoFrames";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { FileButton, useFileDrop } from "../ui/FileInput";
import { Loaded } from "../ui/Notice";
import { Page } from "../ui/Section";
import { Segmented } from "../ui/Segmented";
import { Clusters } from "./Clusters";
import { Results } from "./Results";
import { TickedBar } from "./TickedBar";
import "./explore.css";

const CLUSTER_COUNTS = [24, 96, 384].map((value) => ({
  value,
  text: String(value),
  tip: `Split the pool into up to ${value} clusters`,
}));
const SHOWN_SIMILAR = 60;

/** What is being looked at. It rides in the browser's history, so Back works. */
type Search = { title: string } & ({ frames: Frame[] } | { frameId: number } | { file: File });

async function find(projectId: number, search: Search): Promise<Frame[]> {
  if ("frames" in search) return search.frames;
  const query = { limit: SHOWN_SIMILAR };
  const { items } = await call(
    "frameId" in search
      ? api.GET("/api/v1/frames/{frame_id}/similar", {
          params: { path: { frame_id: search.frameId }, query },
        })
      : api.POST("/api/v1/projects/{project_id}/similar", {
          params: { ...inProject(projectId), query },
          body: { file: search.file.name },
          bodySerializer() {
            const form = new FormData();
            form.append("file", search.file);
            return form;
          },
        }),
  );
  return items.map(({ frame }) => frame);
}

export function ExplorePage() {
  const { id, counts } = useProject();
  const navigate = useNavigate();
  const location = useLocation();
  const search = location.state as Search | null;
  const [ticked, setTicked] = useState<ReadonlySet<number>>(new Set());
  const [clusterCount, setClusterCount] = useState(CLUSTER_COUNTS[0]!.value);
  const found = useQuery({
    queryKey: ["search", id, location.key],
    queryFn: () => find(id, search!),
    enabled: search !== null,
    staleTime: Infinity,
  });

  function show(state: Search | null): void {
    void navigate(".", { state });
    window.scrollTo(0, 0);
  }
  function searchByPicture(files: FileList | null): void {
    const file = files?.[0];
    if (file) show({ title: `Frames like ${file.name}`, file });
  }
  useFileDrop((transfer) => searchByPicture(transfer.files));
  /** Unticks these frames if all are ticked, and else ticks them all. */
  function toggle(frames: readonly Frame[]): void {
    const ids = new Set(frames.map((frame) => frame.id));
    const on = [...ids].some((it) => !ticked.has(it));
    setTicked(new Set(on ? [...ticked, ...ids] : [...ticked].filter((it) => !ids.has(it))));
  }

  if (counts.ready === 0) {
    return (
      <Page title="Explore">
        <div className="card">
          <NoFrames />
        </div>
      </Page>
    );
  }
  return (
    <Page
      title="Explore"
      text="Find the first examples of a rare label, and put them before everything else."
      tools={
        <FileButton
          takes="picture"
          tip="Choose or drop an example picture"
          icon={ImageUp}
          onPick={searchByPicture}
        >
          Search by picture
        </FileButton>
      }
    >
      {search ? (
        <>
          <div className="row">
            <Button
              tip="Back to the clusters"
              icon={ArrowLeft}
              variant="quiet"
              onClick={() => show(null)}
            />
            <h2 className="grow clip">{search.title}</h2>
            <Button
              tip="Tick or untick all of these"
              icon={CheckCheck}
              onClick={() => toggle(found.data ?? [])}
            >
              Tick all
            </Button>
          </div>
          <Loaded query={found}>
            {(frames) => (
              <Results
                frames={frames}
                ticked={ticked}
                onToggle={(frame) => toggle([frame])}
                onSimilar={(frame) =>
                  show({ title: `Frames like ${frame.name}`, frameId: frame.id })
                }
              />
            )}
          </Loaded>
        </>
      ) : (
        <>
          <div className="row">
            <h2 className="grow">Clusters of frames that look alike</h2>
            <Segmented
              label="Clusters"
              options={CLUSTER_COUNTS}
              value={clusterCount}
              onChange={setClusterCount}
            />
          </div>
          <Clusters count={clusterCount} onOpen={show} />
        </>
      )}
      <TickedBar ticked={ticked} onClear={() => setTicked(new Set())} />
    </Page>
  );
}
