import { useEffect, useRef, useState, type ReactNode } from "react";
import { Button, type ButtonProps } from "./Button";

/** The whole window takes the drop, since a near miss would make the browser open the file. */
export function useFileDrop(onDrop: (transfer: DataTransfer) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop") => {
      const handle = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setOver(type === "dragover");
        if (type === "drop") onDrop(event.dataTransfer);
      };
      window.addEventListener(type, handle, { signal: listening.signal });
    };
    (["dragover", "dragleave", "drop"] as const).forEach(listen);
    return () => listening.abort();
  }, [onDrop]);
  return over;
}

interface Props extends Pick<ButtonProps, "tip" | "icon" | "variant"> {
  takes: "files" | "folder" | "picture";
  onPick: (files: FileList | null) => void;
  children: ReactNode;
}

const INPUTS = {
  files: { multiple: true },
  folder: { webkitdirectory: "" },
  picture: { accept: "image/*" },
};

export function FileButton({ takes, onPick, ...button }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        hidden
        {...INPUTS[takes]}
        onChange={({ target }) => {
          onPick(target.files);
          target.value = "";
        }}
      />
    </>
  );
}
