import { queryOptions } from "@tanstack/react-query";
import { api, call, signInRefusals } from "../api/client";
import { queryClient } from "../api/queryClient";
import type { Session } from "../api/types";

export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: () => call(api.GET("/api/v1/session")),
});

/** Nothing that one person loaded is left for the next. */
export function enterSession(session: Session): void {
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
  queryClient.setQueryData(sessionQuery.queryKey, session);
}

// A refusal may be a late reply from before a new sign-in, so the server is asked again.
signInRefusals.subscribe(() => {
  void queryClient.invalidateQueries({ queryKey: sessionQuery.queryKey }, { cancelRefetch: false });
});
