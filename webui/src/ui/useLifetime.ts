import { useEffect } from "react";

/** Runs a service for as long as the component is mounted with it. */
export function useLifetime(service: { start(signal: AbortSignal): void }): void {
  useEffect(() => {
    const lifetime = new AbortController();
    service.start(lifetime.signal);
    return () => lifetime.abort();
  }, [service]);
}
