import { queryOptions, useQuery } from "@tanstack/react-query";
import { createContext, use, useEffect } from "react";
import { useSearchParams } from "react-router";
import { allPages, api, call, inProject } from "../api/client";
import { connection, noteFailure, noteReply } from "../api/connection";
import { queryClient, refresh } from "../api/queryClient";
import type { Project, ProjectChange } from "../api/types";

const RECONNECT_MS = 3000;

export const CurrentProject = createContext<Project | null>(null);

/** For the pages below `ProjectGate`. */
export const useProject = () => use(CurrentProject)!;

/** For an admin's pages. */
export const useSettings = () => useProject().settings!;

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  queryFn: () =>
    allPages((cursor) => api.GET("/api/v1/projects", { params: { query: { cursor } } })),
});

export function rememberProject(project: Project): void {
  queryClient.setQueryData(["project", project.id], project);
}

export async function changeProject(id: number, body: ProjectChange): Promise<void> {
  const request = { params: inProject(id), body };
  rememberProject(await call(api.PATCH("/api/v1/projects/{project_id}", request)));
}

/** The project, kept up to date by the server's events. */
export function useLiveProject(id: number) {
  useEffect(() => {
    let events: EventSource | undefined;
    let timer: number | undefined;
    const stop = () => {
      events?.close();
      clearTimeout(timer);
    };
    const listen = () => {
      stop();
      // A browser has six connections to a server; hidden tabs must not use them up.
      if (document.hidden) return;
      events = new EventSource(`/api/v1/projects/${id}/events`);
      events.onopen = noteReply;
      events.onmessage = ({ data }: MessageEvent<string>) =>
        rememberProject(JSON.parse(data) as Project);
      events.onerror = () => {
        stop();
        // A stream gives no reason; a plain request tells whether the sign-in has ended.
        void refresh("project", id);
        timer = window.setTimeout(listen, RECONNECT_MS);
      };
    };
    listen();
    document.addEventListener("visibilitychange", listen);
    return () => {
      stop();
      connection.set({ outage: null });
      document.removeEventListener("visibilitychange", listen);
    };
  }, [id]);
  return useQuery({
    queryKey: ["project", id],
    queryFn() {
      const reply = call(api.GET("/api/v1/projects/{project_id}", { params: inProject(id) }));
      reply.then(noteReply, noteFailure);
      return reply;
    },
    refetchOnWindowFocus: false,
  });
}

/** The one label that a page is about, or null for all. It is part of the address. */
export function useLabelInAddress(): [string | null, (label: string | null) => void] {
  const [search, setSearch] = useSearchParams();
  const label = search.get("label") ?? "";
  return [
    useProject().labels.includes(label) ? label : null,
    (label) => setSearch(label === null ? {} : { label }, { replace: true }),
  ];
}

export function labelPath(projectId: number, label?: string): string {
  return `/projects/${projectId}/label${label ? `?${new URLSearchParams({ label })}` : ""}`;
}

/** One name to a line. */
export function parseLabels(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}
