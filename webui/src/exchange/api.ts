import { useQuery } from "@tanstack/react-query";
import { allPages, api, call, inProject } from "../api/client";
import type { components, operations } from "../api/schema";
import type { NamedFile } from "../imports/files";

export type ImportReport = components["schemas"]["ImportReport"];
export type Remark = components["schemas"]["Remark"];
export type ImportOptions = NonNullable<operations["import_annotations"]["parameters"]["query"]>;

export function useSnapshots(projectId: number) {
  return useQuery({
    queryKey: ["snapshots", projectId],
    queryFn: () =>
      allPages((cursor) => {
        const params = { ...inProject(projectId), query: { cursor } };
        return api.GET("/api/v1/projects/{project_id}/snapshots", { params });
      }),
  });
}

export function importAnnotations(projectId: number, files: NamedFile[], query: ImportOptions) {
  const form = new FormData();
  for (const { file, name } of files) form.append("files", file, name);
  return call(
    api.POST("/api/v1/projects/{project_id}/annotations", {
      params: { ...inProject(projectId), query },
      body: { files: [] },
      bodySerializer: () => form,
    }),
  );
}

/** The browser saves the stream itself, and would save a refusal too. So this asks first. */
export async function startDownload(projectId: number, query: URLSearchParams): Promise<void> {
  const href = `/api/v1/projects/${projectId}/export?${query}`;
  const asking = fetch(href).then(async (response) => {
    if (!response.ok) return { response, error: (await response.json()) as unknown };
    await response.body?.cancel();
    return { response };
  });
  await call(asking);
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}
