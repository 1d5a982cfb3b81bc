import { createContext, use, useEffect, useState } from "react";
import { useLocation } from "react-router";
import type { Task } from "../api/types";
import { useLabelInAddress, useProject } from "../projects/project";
import { useSignedIn } from "../session/signedIn";
import { useStore } from "../ui/store";
import { useLifetime } from "../ui/useLifetime";
import { watchActivity, type ActiveClock } from "./clock";
import { Queue, type QueueOptions } from "./queue";

/** A second press this soon after a frame appears was meant for the frame before. */
export const GLANCE_MS = 350;

/** How the bar and the dialogs around the editor or the grid reach its queue. */
export const QueueSlot = createContext<{
  queue?: Queue<unknown>;
  setQueue: (queue: Queue<unknown>) => void;
}>({ setQueue: () => undefined });

/** The task that the review page sent along, if it did. */
export function useErrand(): Task | undefined {
  return (useLocation().state as { errand?: Task } | null)?.errand;
}

export function useQueue<Content>(options: Pick<QueueOptions, "sheetSize" | "preloadDelayMs">) {
  const { person, outbox } = useSignedIn();
  const { id: projectId, lease_s: leaseS } = useProject();
  const [label] = useLabelInAddress();
  const errand = useErrand();
  const [queue] = useState(
    () => new Queue<Content>(person, outbox, { projectId, label, leaseS, errand, ...options }),
  );
  useLifetime(queue);
  const { setQueue } = use(QueueSlot);
  useEffect(() => setQueue(queue), [setQueue, queue]);
  return { queue, ...useStore(queue) };
}

/**
 * Runs the sheet's clock from when its pictures are painted. Returns the time from which it can
 * have been seen, or Infinity until then: presses before that time must not answer it.
 */
export function useSeenAt(sheet: { clock: ActiveClock }, loaded: boolean): number {
  const [seen, setSeen] = useState<{ sheet: object; at: number }>();
  useEffect(() => {
    if (!loaded) return;
    const shown = new AbortController();
    let timer: number | undefined;
    // A hidden tab gets no animation frames, so it starts nothing.
    const frame = requestAnimationFrame(() => {
      watchActivity(sheet.clock, shown.signal);
      timer = window.setTimeout(() => setSeen({ sheet, at: performance.now() }), GLANCE_MS);
    });
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
      shown.abort();
      setSeen(undefined); // A picture that loads late has yet to be seen.
    };
  }, [sheet, loaded]);
  return seen?.sheet === sheet ? seen.at : Infinity;
}

/** A key or click that ends a sheet. It does nothing if pressed too early to be about it. */
export function onceSeen(seenAt: number, run: () => void): (at: number) => void {
  return (at) => at >= seenAt && run();
}
