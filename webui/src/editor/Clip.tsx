import { useQuery } from "@tanstack/react-query";
import { useImperativeHandle, useRef, type Ref } from "react";
import { api, call } from "../api/client";
import type { Frame } from "../api/types";
import { clamp } from "../geometry/points";
import { Loaded } from "../ui/Notice";
import { useVideoOf } from "../ui/useVideoOf";

const AROUND_S = 2;
const STEP_S = 0.2;

export interface ClipControls {
  step(way: 1 | -1): void;
}

/** The seconds around a video's frame, in a corner of the stage. */
export function Clip({ frame, ref }: { frame: Frame; ref: Ref<ClipControls> }) {
  const query = { before_s: AROUND_S, after_s: AROUND_S };
  const request = { params: { path: { frame_id: frame.id }, query }, parseAs: "blob" } as const;
  const clip = useQuery({
    queryKey: ["clip", frame.id],
    queryFn: () => call(api.GET("/api/v1/frames/{frame_id}/clip", request)),
    staleTime: "static",
    gcTime: 0,
  });
  const frameAtS = Math.min(AROUND_S, frame.time_s ?? 0);
  return (
    <div className="clip-box floating">
      <Loaded query={clip}>{(webm) => <Player {...{ webm, frameAtS, ref }} />}</Loaded>
    </div>
  );
}

function Player({ webm, frameAtS, ref }: { webm: Blob; frameAtS: number; ref: Ref<ClipControls> }) {
  const video = useVideoOf(webm);
  const offset = useRef<HTMLSpanElement>(null);
  useImperativeHandle(
    ref,
    () => ({
      step(way) {
        const player = video.current!;
        const from = player.paused ? player.currentTime : frameAtS;
        player.pause();
        player.currentTime = clamp(from + way * STEP_S, 0, player.duration || 0);
      },
    }),
    [frameAtS, video],
  );
  return (
    <>
      <video
        ref={video}
        aria-label="The video around this frame"
        autoPlay
        loop
        muted
        playsInline
        onClick={({ currentTarget: it }) => (it.paused ? void it.play() : it.pause())}
        onTimeUpdate={({ currentTarget: { currentTime } }) => {
          const apartS = currentTime - frameAtS;
          offset.current!.textContent = `${apartS < 0 ? "−" : "+"}${Math.abs(apartS).toFixed(1)} s`;
        }}
      />
      <span ref={offset} className="badge figures" />
    </>
  );
}
