import { Store } from "../ui/store";
import { isPassing } from "./client";
import { queryClient } from "./queryClient";

/** Why the server is not serving this page, or null while it is. */
export const connection = new Store<{ outage: string | null }>({ outage: null });

export function noteFailure(error: Error): void {
  if (isPassing(error)) connection.set({ outage: error.message });
}

/** What failed to load during an outage loads again by itself. */
export function noteReply(): void {
  if (connection.get().outage === null) return;
  connection.set({ outage: null });
  // `refetchQueries` would pass over pictures, since they never go stale.
  for (const query of queryClient.getQueryCache().findAll({ type: "active" })) {
    if (isPassing(query.state.error)) query.fetch().catch(() => null);
  }
}
