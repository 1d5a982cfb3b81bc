import { queryOptions } from "@tanstack/react-query";
import { failure } from "./client";
import { queryClient } from "./queryClient";

async function loadPicture(url: string): Promise<ImageBitmap> {
  const unreachable = () => Promise.reject(failure(0));
  const response = await fetch(url).catch(unreachable);
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  return createImageBitmap(await response.blob().catch(unreachable));
}

/** A decoded picture, which can be drawn at once. It is dropped as soon as nothing wants it. */
export function pictureQuery(url: string) {
  return queryOptions({
    queryKey: ["picture", url],
    queryFn: () => loadPicture(url),
    staleTime: "static",
    gcTime: 1000,
  });
}

// A 4K bitmap holds 33 MB that the garbage collector does not weigh.
queryClient.getQueryCache().subscribe(({ type, query }) => {
  if (type === "removed" && query.state.data instanceof ImageBitmap) query.state.data.close();
});
