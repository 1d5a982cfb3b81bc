import createClient from "openapi-fetch";
import { Store } from "../ui/store";
import type { paths } from "./schema";

/** The server refuses a cookie request that changes something unless it has this header. */
export const OWN_PAGE_HEADER = ["X-Requested-With", "nearplane"] as const;

export const api = createClient<paths>({ headers: Object.fromEntries([OWN_PAGE_HEADER]) });

/** Tells its subscribers each time the server says that nobody is signed in. */
export const signInRefusals = new Store({});

export class ApiError extends Error {
  /** `status` is 0 when no reply came. */
  constructor(
    readonly status: number,
    problem?: unknown,
  ) {
    const detail = (problem as { detail?: unknown } | null | undefined)?.detail;
    const fallback = status
      ? `The server replied with error ${status}.`
      : "No reply from the server.";
    super(typeof detail === "string" ? detail : fallback);
  }
}

/** Whether the same request may succeed later, with nothing changed. */
export function isPassing(error: unknown): boolean {
  return error instanceof ApiError && ([0, 408, 429].includes(error.status) || error.status >= 500);
}

export function failure(status: number, problem?: unknown): ApiError {
  if (status === 401) signInRefusals.set({});
  return new ApiError(status, problem);
}

/** A call's data, or an `ApiError` with the server's reason. */
export async function call<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request.catch(() => Promise.reject(failure(0)));
  if (!response.ok) throw failure(response.status, error);
  return data as Data;
}

export interface ListPage<Item> {
  items: Item[];
  next_cursor: string | null;
}

export async function allPages<Item>(
  request: (cursor?: string) => Promise<{ data?: ListPage<Item>; response: Response }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await call(request(cursor));
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

export const inProject = (projectId: number) => ({ path: { project_id: projectId } });
