import {
  CloudAlert,
  CloudCheck,
  CloudOff,
  CloudUpload,
  Download,
  RotateCw,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { connection } from "../api/connection";
import { useSignedIn } from "../session/signedIn";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { FormDialog } from "../ui/Form";
import { Message } from "../ui/Message";
import { useStore } from "../ui/store";
import { Tooltip } from "../ui/Tooltip";
import type { Submission } from "./outbox";

function download({ id, answers }: Submission): void {
  const href = `data:application/json,${encodeURIComponent(JSON.stringify({ answers }))}`;
  Object.assign(document.createElement("a"), { href, download: `answers-${id}.json` }).click();
}

/** Says whether the server is there and has every answer. With `quiet`, only when that is not so. */
export function OutboxStatus({ quiet }: { quiet?: boolean }) {
  const { submissions } = useStore(useSignedIn().outbox);
  const { outage } = useStore(connection);
  if (submissions.some(({ error }) => error)) return <Unsaved submissions={submissions} />;
  if (outage !== null) {
    return (
      <Tooltip
        tip={`${outage} What you draw or tick is kept in this browser. This page keeps trying.`}
      >
        <span className="badge danger" role="alert">
          <CloudOff /> No connection
        </span>
      </Tooltip>
    );
  }
  if (quiet) return null;
  const saved = submissions.length === 0;
  return (
    <Tooltip tip={saved ? "The server has every answer" : "Sending to the server"}>
      <span className="row caption outbox" data-testid="outbox">
        {saved ? <CloudCheck /> : <CloudUpload />}
        {saved ? "Saved" : "Saving"}
      </span>
    </Tooltip>
  );
}

function Unsaved({ submissions }: { submissions: Submission[] }) {
  const { outbox } = useSignedIn();
  const [open, setOpen] = useState(false);
  const [doomed, setDoomed] = useState<Submission>();
  return (
    <span role="alert">
      <Button
        tip="See why, and try again"
        icon={CloudAlert}
        variant="destructive"
        onClick={() => setOpen(true)}
      >
        {submissions.length} not saved
      </Button>
      {open && (
        <Dialog
          title="Answers that the server does not have yet"
          description="They are kept in this browser, even if you close it."
          onClose={() => setOpen(false)}
        >
          <ul className="list">
            {submissions.map((submission) => (
              <li key={submission.id}>
                <div className="grow">
                  <p className="clip">{submission.title}</p>
                  <p className="caption breakable">
                    {submission.refused ? "Refused. " : "Trying again. "}
                    <Message text={submission.error ?? ""} />
                  </p>
                </div>
                <Button tip="Download" icon={Download} onClick={() => download(submission)} />
                <Button tip="Discard" icon={Trash2} onClick={() => setDoomed(submission)} />
              </li>
            ))}
          </ul>
          <Button tip="Send them all now" icon={RotateCw} onClick={() => outbox.retryAll()}>
            Try again now
          </Button>
        </Dialog>
      )}
      {doomed && (
        <FormDialog
          title="Discard this work?"
          description={`Your answer for ${doomed.title} will be gone for good.`}
          verb="Discard"
          variant="destructive"
          onSubmit={() => Promise.resolve(outbox.discard(doomed.id))}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </span>
  );
}
