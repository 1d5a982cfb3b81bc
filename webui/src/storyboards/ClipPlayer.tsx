import type { ComponentProps } from "react";
import { useVideoOf } from "../ui/useVideoOf";

export function ClipPlayer({ clip, ...rest }: { clip: Blob } & ComponentProps<"video">) {
  return <video ref={useVideoOf(clip)} autoPlay muted controls playsInline {...rest} />;
}
