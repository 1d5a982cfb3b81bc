import { useQuery } from "@tanstack/react-query";
import { Film, RotateCw } from "lucide-react";
import { useParams } from "react-router";
import { api, ApiError, call } from "../api/client";
import { NotFound } from "../app/Shell";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { Loaded, Notice, Problem } from "../ui/Notice";
import { Page } from "../ui/Section";
import { inVideo, isBuilding, POLL_MS, useBuild, type Video } from "./api";
import { Board } from "./Board";
import { BuildMeter } from "./BuildMeter";
import { NamingCard } from "./NamingCard";
import "./storyboards.css";

export function StoryboardPage() {
  const { id } = useProject();
  const videoId = Number(useParams().videoId);
  const query = useQuery({
    queryKey: ["videos", videoId],
    queryFn: () => call(api.GET("/api/v1/videos/{video_id}", { params: inVideo(videoId) })),
    refetchInterval: ({ state }) => state.data && isBuilding(state.data) && POLL_MS,
  });
  const isMissing = query.error instanceof ApiError && [404, 422].includes(query.error.status);
  if (isMissing || (query.data && query.data.project_id !== id)) {
    return <NotFound text="The project has no such video." />;
  }
  return <Loaded query={query}>{(video) => <VideoPage key={video.id} video={video} />}</Loaded>;
}

function VideoPage({ video }: { video: Video }) {
  const { unit } = useProject();
  const build = useBuild(video.id);
  const building = isBuilding(video);
  const buildButton = (
    <Button
      tip="Find the events and keyframes, using every outline so far. Pins and drops stay."
      icon={video.has_storyboard ? RotateCw : undefined}
      variant={video.has_storyboard ? "plain" : "primary"}
      busy={building || build.isPending}
      onClick={() => build.mutate()}
    >
      {video.has_storyboard ? "Rebuild" : "Make a storyboard"}
    </Button>
  );
  return (
    <Page title={video.name} tools={video.has_storyboard && buildButton}>
      {video.build?.error && (
        <Problem text={`The storyboard was not built: ${video.build.error}`} />
      )}
      {building && (
        <div className="callout">
          <BuildMeter build={video.build!} />
        </div>
      )}
      {video.has_storyboard ? (
        <Board video={video} />
      ) : (
        <div className="card">
          <Notice
            icon={Film}
            title={building ? "The storyboard is on its way" : "This video has no storyboard yet"}
            text="It is built in the background, whenever nobody is waiting for the server."
          >
            {!building && buildButton}
          </Notice>
        </div>
      )}
      {unit === "region" && <NamingCard videoId={video.id} />}
    </Page>
  );
}
