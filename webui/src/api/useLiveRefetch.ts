import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect, useRef } from "react";

/**
 * Refetches a query after `version` changes, one request at a time and at most once in
 * `everyMs`, so a busy project neither floods the server nor starves the page.
 */
export function useLiveRefetch(query: UseQueryResult, version: unknown, everyMs: number): void {
  const fetched = useRef(version);
  const { refetch, isFetching, dataUpdatedAt } = query;
  useEffect(() => {
    if (isFetching || fetched.current === version) return;
    const timer = setTimeout(
      () => {
        fetched.current = version;
        void refetch();
      },
      Math.max(0, dataUpdatedAt + everyMs - Date.now()),
    );
    return () => clearTimeout(timer);
  }, [version, everyMs, refetch, isFetching, dataUpdatedAt]);
}
