import { useEffect, useRef } from "react";

/** A ref for the video element that is to play the clip. */
export function useVideoOf(clip: Blob) {
  const video = useRef<HTMLVideoElement>(null);
  useEffect(() => {
    const url = (video.current!.src = URL.createObjectURL(clip));
    return () => URL.revokeObjectURL(url);
  }, [clip]);
  return video;
}
