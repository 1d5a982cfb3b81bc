import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, FileX, LoaderCircle, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { api, call, inProject, type ListPage } from "../api/client";
import { refresh } from "../api/queryClient";
import type { ImportProgress, Job } from "../api/types";
import { useLiveRefetch } from "../api/useLiveRefetch";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { counted, formatCount, formatDate, formatDuration } from "../ui/format";
import { Message } from "../ui/Message";
import { Loaded } from "../ui/Notice";
import { Progress } from "../ui/Progress";
import { Card } from "../ui/Section";

const PAGE_SIZE = 20;
const REFRESH_MS = 500;

export function ImportMeter({ progress }: { progress: ImportProgress }) {
  const { stage, frames_done: done, frames_expected: expected, seconds_left: left } = progress;
  return (
    <div className="stack tight grow">
      <p className="row wrap">
        <span className="grow">{stage}</span>
        <span className="caption figures">
          {expected > 0 && `${formatCount(done)} of ${counted(expected, "frame")}`}
          {left !== null && ` · about ${formatDuration(Math.ceil(left))} left`}
        </span>
      </p>
      <Progress label="Import" share={done && expected ? done / expected : null} />
    </div>
  );
}

type PageParams = ReturnType<typeof inProject> & { query: { cursor?: string; limit: number } };

interface ListProps<Item> {
  name: string;
  load: (params: PageParams) => Promise<ListPage<Item>>;
  children: (item: Item) => ReactNode;
}

/** A list of the project's that follows its imports, a page at a time. */
export function LiveList<Item extends { id: number }>({ name, load, children }: ListProps<Item>) {
  const { id, counts, importing, import_progress, evaluated_version } = useProject();
  const list = useInfiniteQuery({
    queryKey: [name, id],
    queryFn: ({ pageParam }) =>
      load({ ...inProject(id), query: { cursor: pageParam, limit: PAGE_SIZE } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    // A short job can start and end between two of the project's events.
    refetchInterval: 5000,
  });
  useLiveRefetch(
    list,
    JSON.stringify([counts, importing, import_progress, evaluated_version]),
    REFRESH_MS,
  );
  return (
    <Loaded query={list}>
      {({ pages }) => (
        <>
          {pages[0]?.items.length === 0 && <p className="soft">None yet.</p>}
          <ul className="list">
            {pages.flatMap(({ items }) =>
              items.map((item) => <li key={item.id}>{children(item)}</li>),
            )}
          </ul>
          {list.hasNextPage && (
            <Button
              tip="Load the next page"
              busy={list.isFetchingNextPage}
              onClick={() => void list.fetchNextPage()}
            >
              Show more
            </Button>
          )}
        </>
      )}
    </Loaded>
  );
}

export function Jobs() {
  const { counts } = useProject();
  return (
    <Card
      title="Imports"
      tools={<span className="badge">{counted(counts.ready, "frame")} ready</span>}
    >
      <LiveList
        name="jobs"
        load={(params) => call(api.GET("/api/v1/projects/{project_id}/jobs", { params }))}
      >
        {(job) => <JobRow job={job} />}
      </LiveList>
    </Card>
  );
}

function JobRow({ job }: { job: Job }) {
  const retry = useMutation({
    mutationFn: () =>
      call(api.POST("/api/v1/jobs/{job_id}/retry", { params: { path: { job_id: job.id } } })),
    onSuccess: () => refresh("jobs", job.project_id),
  });
  const cancel = useMutation({
    mutationFn: () =>
      call(api.POST("/api/v1/jobs/{job_id}/cancel", { params: { path: { job_id: job.id } } })),
    onSuccess: () => refresh("jobs", job.project_id),
  });
  const running = job.state === "queued" || job.state === "running";
  const isInVain = job.failed_files > 0 && job.failed_files >= job.files && !job.frames_done;
  const outcome = [
    counted(job.frames_done, "frame") + (job.files ? ` from ${counted(job.files, "file")}` : ""),
    job.known_files && `${formatCount(job.known_files)} already here`,
    job.failed_files && `${formatCount(job.failed_files)} unreadable`,
  ];
  return (
    <>
      {running && <LoaderCircle className="spin soft" aria-label="Running" />}
      {!running &&
        (job.state === "failed" || isInVain ? (
          <CircleAlert className="danger" aria-label="Failed" />
        ) : (
          <CircleCheck className="soft" aria-label="Done" />
        ))}
      <div className="grow">
        <p className="row">
          <strong className="grow clip">{job.title}</strong>
          <span className="caption figures">{formatDate(job.created_at)}</span>
        </p>
        {running ? (
          <ImportMeter progress={job} />
        ) : (
          <p className="soft">{outcome.filter(Boolean).join(" · ")}</p>
        )}
        {job.error && (
          <p className="danger breakable">
            <Message text={job.error} />
          </p>
        )}
      </div>
      {job.state === "failed" && (
        <Button
          tip="Continue from where it stopped"
          icon={RotateCw}
          busy={retry.isPending}
          onClick={() => retry.mutate()}
        >
          Retry
        </Button>
      )}
      {job.can_cancel && (
        <Button
          tip="Fetch no more. What has arrived stays."
          icon={X}
          variant="quiet"
          busy={cancel.isPending}
          onClick={() => cancel.mutate()}
        />
      )}
    </>
  );
}

export function Failures() {
  return (
    <Card
      title="Files that could not be read"
      text="They stopped nothing else. Mend them and import them again."
    >
      <LiveList
        name="failures"
        load={(params) => call(api.GET("/api/v1/projects/{project_id}/failures", { params }))}
      >
        {({ name, error }) => (
          <>
            <FileX className="danger" />
            <div className="grow breakable">
              <strong>{name}</strong>
              <p className="soft">
                <Message text={error ?? ""} />
              </p>
            </div>
          </>
        )}
      </LiveList>
    </Card>
  );
}
