import { queryOptions, useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { allPages, api, call, inProject } from "../api/client";
import { refresh } from "../api/queryClient";
import { DialogButton } from "../ui/DialogButton";
import { Field, type FormValues } from "../ui/Form";
import { counted, formatCount } from "../ui/format";
import { Card } from "../ui/Section";
import { toast } from "../ui/Toast";
import { useProject } from "./project";

export const FOR_GOOD = "This cannot be undone. Your original files are not touched.";

export const videosQuery = (projectId: number) =>
  queryOptions({
    queryKey: ["videos", projectId],
    queryFn: () =>
      allPages((cursor) =>
        api.GET("/api/v1/projects/{project_id}/sources", {
          params: { ...inProject(projectId), query: { kind: "video", cursor, limit: 1000 } },
        }),
      ),
  });

export function reportRemoved({ frames, answers }: { frames: number; answers: number }): void {
  toast(`Removed ${counted(frames, "frame")} and ${counted(answers, "answer")}.`);
}

export function Removal() {
  const { id, name, counts } = useProject();
  const navigate = useNavigate();
  const videos = useQuery(videosQuery(id)).data ?? [];
  async function removeVideo(source_id: number): Promise<void> {
    const params = { path: { source_id } };
    reportRemoved(await call(api.DELETE("/api/v1/sources/{source_id}", { params })));
    await refresh("videos", id);
  }
  async function removeProject(values: FormValues): Promise<void> {
    const params = { ...inProject(id), query: { name: values.text("name") } };
    reportRemoved(await call(api.DELETE("/api/v1/projects/{project_id}", { params })));
    await navigate("/");
  }
  return (
    <Card title="Remove" text="All that was derived goes too: answers, pictures and vectors.">
      {videos.length > 0 && (
        <ul className="list long-list">
          {videos.map((video) => (
            <li key={video.id}>
              <span className="grow clip">{video.name}</span>
              <span className="caption figures">
                {formatCount(video.labeled)} of {counted(video.frames, "frame")} labelled
              </span>
              <DialogButton
                button={{ tip: "Remove this video", icon: Trash2, variant: "quiet" }}
                title={`Remove ${video.name}?`}
                description={`Its ${counted(video.frames, "frame")} will go, ${formatCount(video.labeled)} of them labelled. ${FOR_GOOD}`}
                verb="Remove video"
                variant="destructive"
                onSubmit={() => removeVideo(video.id)}
              />
            </li>
          ))}
        </ul>
      )}
      <div className="row">
        <p className="grow caption">
          Remove pictures and single frames in the <Link to="../gallery">gallery</Link>.
        </p>
        <DialogButton
          button={{
            tip: "Asks first",
            icon: Trash2,
            variant: "destructive",
            children: "Remove project",
          }}
          title={`Remove ${name}?`}
          description={`Its ${counted(counts.frames, "frame")} (${formatCount(counts.labeled)} labelled), answers, models and payment records will go. ${FOR_GOOD}`}
          verb="Remove for good"
          variant="destructive"
          onSubmit={removeProject}
        >
          <Field
            label="Type the project's name"
            name="name"
            autoComplete="off"
            autoFocus
            required
          />
        </DialogButton>
      </div>
    </Card>
  );
}
