import { FolderUp, ImageUp, RotateCw, Upload as UploadIcon, X } from "lucide-react";
import { useState } from "react";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { FileButton, useFileDrop } from "../ui/FileInput";
import { counted, formatBytes } from "../ui/format";
import { Message } from "../ui/Message";
import { Notice } from "../ui/Notice";
import { Progress } from "../ui/Progress";
import { Page } from "../ui/Section";
import { useStore } from "../ui/store";
import { toast } from "../ui/Toast";
import { droppedFiles, pickedFiles, type NamedFile } from "./files";
import { Failures, Jobs } from "./Jobs";
import { OtherSources } from "./OtherSources";
import { OwnVectors } from "./OwnVectors";
import { Upload, uploads } from "./uploads";
import { Watches } from "./Watches";
import "./imports.css";

export function ImportPage() {
  const { id, counts, unit } = useProject();
  const [rate, setRate] = useState("");
  const videoFps = Number(rate) || null;
  const { all } = useStore(uploads);

  function upload(files: NamedFile[]): void {
    if (files.length) void new Upload(id, files, videoFps).send();
    else toast("There are no images or videos in that.", "problem");
  }
  const pick = (files: FileList | null) => upload(pickedFiles(files));
  const dragging = useFileDrop((transfer) => {
    droppedFiles(transfer).then(upload, (error: Error) => toast(error.message, "problem"));
  });

  const rateField = (
    <label className="row soft video-rate">
      Frames per second of video
      <input
        className="input"
        type="number"
        min={0}
        step="any"
        placeholder="Default"
        title="Left empty, it is the server's rate: 1, unless the operator changed it"
        value={rate}
        onChange={(event) => setRate(event.target.value)}
      />
    </label>
  );
  return (
    <Page
      narrow
      title="Import"
      text="The same file is taken only once. Labels come in under Formats."
      tools={rateField}
    >
      <div className="drop-zone" data-dragging={dragging}>
        <Notice
          icon={UploadIcon}
          title="Drop images, videos or folders here"
          text="Zips and tars are unpacked. Labelling can start as soon as the first frames are ready."
        >
          <FileButton
            takes="files"
            tip="Upload images, videos or archives"
            icon={ImageUp}
            onPick={pick}
          >
            Choose files
          </FileButton>
          <FileButton takes="folder" tip="Upload a whole folder" icon={FolderUp} onPick={pick}>
            Choose a folder
          </FileButton>
        </Notice>
      </div>
      {all.map((it) => it.projectId === id && <UploadMeter key={it.id} upload={it} />)}
      <OtherSources videoFps={videoFps} />
      <Watches />
      <Jobs />
      {counts.failed > 0 && <Failures />}
      {unit === "frame" && <OwnVectors />}
    </Page>
  );
}

function UploadMeter({ upload }: { upload: Upload }) {
  const { sentBytes, error } = useStore(upload);
  return (
    <div className={error ? "callout problem" : "callout"} role={error ? "alert" : "status"}>
      <div className="stack tight grow">
        <p className="row">
          <span className="grow">
            {error ? (
              <Message text={`The upload stopped. ${error}`} />
            ) : (
              `Uploading ${counted(upload.files.length, "file")}`
            )}
          </span>
          <span className="caption figures">
            {formatBytes(sentBytes)} of {formatBytes(upload.totalBytes)}
          </span>
        </p>
        <Progress label="Upload" share={sentBytes / upload.totalBytes} />
      </div>
      {error && (
        <Button
          tip="Send the files that have not arrived"
          icon={RotateCw}
          onClick={() => void upload.send()}
        >
          Resume
        </Button>
      )}
      <Button tip="Cancel the rest" icon={X} variant="quiet" onClick={() => upload.close()} />
    </div>
  );
}
