import { useMutation, useQuery } from "@tanstack/react-query";
import { FileDigit } from "lucide-react";
import { api, call, inProject } from "../api/client";
import { refresh } from "../api/queryClient";
import { useLiveRefetch } from "../api/useLiveRefetch";
import { useProject } from "../projects/project";
import { FileButton } from "../ui/FileInput";
import { counted, formatCount } from "../ui/format";
import { Loaded, Problem } from "../ui/Notice";
import { Card } from "../ui/Section";
import { toast } from "../ui/Toast";
import { asForm } from "./files";

const PATH = "/api/v1/projects/{project_id}/vectors";
const REFRESH_MS = 2000;

export function OwnVectors() {
  const { id, counts, importing } = useProject();
  const params = inProject(id);
  const state = useQuery({
    queryKey: ["vectors", id],
    queryFn: () => call(api.GET(PATH, { params })),
  });
  useLiveRefetch(state, JSON.stringify([counts.frames, importing]), REFRESH_MS);
  const add = useMutation({
    mutationFn: (files: File[]) => {
      const [file, ...more] = files.filter(({ name }) => /\.(npy|parquet)$/i.test(name));
      if (!file || more.length) throw new Error("Choose one .npy or .parquet file at a time.");
      const names = files.find((other) => other !== file);
      return call(api.POST(PATH, { params, ...asForm({ file, names }) }));
    },
    onSuccess: ({ added, already_indexed: kept }) => {
      const rest = kept ? ` ${counted(kept, "frame")} in the index kept the earlier one.` : "";
      toast(`${counted(added, "vector")} stored.${rest}`);
      return refresh("vectors", id);
    },
    meta: { showsOwnError: true },
  });

  const button = state.data && !state.data.refusal && (
    <FileButton
      takes="files"
      tip="Upload a Parquet file, or a .npy file and its names"
      icon={FileDigit}
      onPick={(files) => add.mutate(Array.from(files ?? []))}
    >
      Choose vectors
    </FileButton>
  );
  return (
    <Card
      title="Your own vectors"
      text="They take the backbone's place, and are matched to frames by name."
      tools={button}
    >
      <Loaded query={state}>
        {({ refusal, size, vectors, waiting_frames: waiting, waiting_names: names }) => (
          <>
            <p className="soft">
              {refusal ??
                (size
                  ? `${counted(vectors, "vector")} of ${formatCount(size)} numbers.`
                  : "Before the first pictures, choose a Parquet file with the columns name and vector, or a .npy file together with a text file that names each row's frame.")}
            </p>
            {waiting > 0 && (
              <p className="callout breakable" role="status">
                Waiting for a vector: {counted(waiting, "frame")}, such as {names.join(", ")}.
              </p>
            )}
          </>
        )}
      </Loaded>
      {add.isPending && <p role="status">Sending the vectors…</p>}
      {add.error && <Problem text={add.error.message} />}
    </Card>
  );
}
