import { useInfiniteQuery } from "@tanstack/react-query";
import { Film } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { api, call, inProject } from "../api/client";
import { useProject } from "../projects/project";
import { Button, LinkButton } from "../ui/Button";
import { Message } from "../ui/Message";
import { Loaded, Notice } from "../ui/Notice";
import { Page } from "../ui/Section";
import { isBuilding, POLL_MS, useBuild, type Video } from "./api";
import { BuildMeter } from "./BuildMeter";
import { clock } from "./clock";
import "./storyboards.css";

export function VideosPage() {
  const { id, importing } = useProject();
  const list = useInfiniteQuery({
    queryKey: ["videos", "of", id, importing],
    queryFn: ({ pageParam }) => {
      const params = { ...inProject(id), query: { cursor: pageParam } };
      return call(api.GET("/api/v1/projects/{project_id}/videos", { params }));
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    refetchInterval: ({ state }) =>
      (importing || state.data?.pages.some(({ items }) => items.some(isBuilding))) && POLL_MS,
  });
  return (
    <Page narrow title="Storyboards" text="Hours of first-person video, on one page.">
      <div className="card rows">
        <Loaded query={list}>
          {({ pages }) =>
            pages[0]?.items.length ? (
              <ul className="list" aria-label="Videos">
                {pages
                  .flatMap(({ items }) => items)
                  .map((video) => (
                    <VideoRow key={video.id} video={video} />
                  ))}
              </ul>
            ) : (
              <Notice
                icon={Film}
                title="This project has no video yet"
                text="Import one, and it can have a storyboard. No labels are needed."
              >
                <LinkButton to={`/projects/${id}/import`} tip="Upload videos" variant="primary">
                  Import videos
                </LinkButton>
              </Notice>
            )
          }
        </Loaded>
      </div>
      {list.hasNextPage && (
        <Button tip="Load the next videos" onClick={() => void list.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Page>
  );
}

function VideoRow({ video }: { video: Video }) {
  const build = useBuild(video.id);
  const navigate = useNavigate();
  const path = String(video.id);
  let action = (
    <Button
      tip="Find its events and keyframes"
      variant="primary"
      busy={build.isPending}
      onClick={() =>
        void build.mutateAsync().then(
          () => navigate(path),
          () => null,
        )
      }
    >
      Make a storyboard
    </Button>
  );
  if (isBuilding(video)) action = <BuildMeter build={video.build!} />;
  else if (video.has_storyboard) {
    action = (
      <LinkButton to={path} tip="See the storyboard">
        Open
      </LinkButton>
    );
  }
  return (
    <li>
      <img className="video-cover" src={video.cover_url} alt="" loading="lazy" />
      <div className="grow">
        <Link to={path} className="breakable">
          {video.name}
        </Link>
        <p className="caption">{clock(video.last_frame_s)}</p>
        {video.build?.error && (
          <p className="danger breakable">
            Stopped: <Message text={video.build.error} />
          </p>
        )}
      </div>
      {action}
    </li>
  );
}
