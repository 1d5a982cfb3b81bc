import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, Eye, EyeOff } from "lucide-react";
import { allPages, api, call, inProject } from "../api/client";
import { refresh } from "../api/queryClient";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { counted } from "../ui/format";
import { Message } from "../ui/Message";
import { Card } from "../ui/Section";

export function Watches() {
  const { id } = useProject();
  const watches = useQuery({
    queryKey: ["watches", id],
    queryFn: () =>
      allPages((cursor) =>
        api.GET("/api/v1/projects/{project_id}/watches", {
          params: { ...inProject(id), query: { cursor } },
        }),
      ),
    refetchInterval: 2000,
  });
  const stop = useMutation({
    mutationFn: (watch_id: number) =>
      call(api.DELETE("/api/v1/watches/{watch_id}", { params: { path: { watch_id } } })),
    onSuccess: () => refresh("watches", id),
  });
  if (!watches.data?.length) return null;
  return (
    <Card title="Watched" text="New files are imported once they have stopped changing.">
      <ul className="list">
        {watches.data.map(({ id, path, error, waiting_files: waiting }) => (
          <li key={id}>
            {error ? <CircleAlert className="danger" /> : <Eye className="soft" />}
            <div className="grow breakable">
              <strong>{path}</strong>
              <p className={error ? "danger" : "soft"}>
                <Message
                  text={
                    error ?? (waiting ? `${counted(waiting, "file")} still arriving` : "Watching")
                  }
                />
              </p>
            </div>
            <Button
              tip="Stop watching. The frames stay."
              icon={EyeOff}
              onClick={() => stop.mutate(id)}
            >
              Stop
            </Button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
