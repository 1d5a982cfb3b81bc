import { MutationCache, QueryClient } from "@tanstack/react-query";
import { toast } from "../ui/Toast";
import { isPassing } from "./client";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, where being "offline" changes nothing.
    queries: { networkMode: "always", retry: (count, error) => count < 2 && isPassing(error) },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError(error, _variables, _result, mutation) {
      if (!mutation.meta?.showsOwnError) toast(error.message, "problem");
    },
  }),
});

export function refresh(...queryKey: unknown[]): Promise<void> {
  return queryClient.invalidateQueries({ queryKey });
}
