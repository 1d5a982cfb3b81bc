import { ArrowLeft, CircleCheckBig, CloudOff, Copy, Hourglass } from "lucide-react";
import { use, type ReactNode } from "react";
import { ImportMeter } from "../imports/Jobs";
import { NoFrames } from "../imports/NoFrames";
import { Instructions } from "../instructions/Instructions";
import { useLabelInAddress, useProject } from "../projects/project";
import { useSignedIn } from "../session/signedIn";
import { NamingLink } from "../storyboards/NamingLink";
import { Button, LinkButton } from "../ui/Button";
import { formatCount } from "../ui/format";
import { LabelPicker } from "../ui/LabelPicker";
import { Failed, Loading, Notice } from "../ui/Notice";
import { useStore } from "../ui/store";
import { Tooltip } from "../ui/Tooltip";
import { CompletionNotice } from "./Completion";
import { OutboxStatus } from "./OutboxStatus";
import type { Halt, Queue } from "./queue";
import { RecentAnswers } from "./RecentAnswers";
import { TaskNote } from "./TaskNote";
import { QueueSlot, useErrand } from "./useQueue";
import "./work.css";

function useWayBack() {
  const project = useProject();
  const { role } = useSignedIn().person;
  if (useErrand()) return { to: `/projects/${project.id}/review`, tip: "Back to the review" };
  return role === "admin"
    ? { to: `/projects/${project.id}`, tip: "Back to the project" }
    : { to: "/", tip: "Back to your projects" };
}

interface Props {
  /** What is on screen, such as the frame's name. */
  subject?: string;
  help?: ReactNode;
  children: ReactNode;
}

/** The bar above the editor and the grid. */
export function WorkFrame({ subject, help, children }: Props) {
  const { name, labels, counts, model_version } = useProject();
  const [onlyLabel, setOnlyLabel] = useLabelInAddress();
  const { queue } = use(QueueSlot);
  const errand = useErrand();
  return (
    <div className="work">
      <title>{`Label · ${name} · nearplane`}</title>
      <header className="bar">
        <LinkButton {...useWayBack()} icon={ArrowLeft} variant="quiet" />
        <strong className="clip" title={name}>
          {name}
        </strong>
        <span className="grow clip soft" title={subject}>
          {subject}
        </span>
        <NamingLink />
        {labels.length > 1 && !errand && (
          <LabelPicker
            tip="Work on one label, or on all at once"
            labels={labels}
            allText="All labels"
            value={onlyLabel}
            onChange={setOnlyLabel}
          />
        )}
        <span className="caption figures wide-only">
          {formatCount(counts.labeled)} of {formatCount(counts.frames)} labelled
        </span>
        <Tooltip tip="The model retrains as answers arrive, and chooses what you see next">
          <span className="badge figures model-badge wide-only">
            {model_version ? `Model ${model_version}` : "No model yet"}
          </span>
        </Tooltip>
        <OutboxStatus />
        {queue && !errand && <RecentAnswers queue={queue} />}
        <Instructions />
        {help}
      </header>
      {queue && <TaskNote queue={queue} />}
      {children}
    </div>
  );
}

export function NoSheet<Content>({ queue, halt }: { queue: Queue<Content>; halt: Halt | null }) {
  const { person, outbox } = useSignedIn();
  const { counts, importing, import_progress } = useProject();
  useStore(outbox);
  const back = useWayBack();
  let notice = <Loading text="Choosing the next frames…" />;
  if (halt?.kind === "elsewhere") {
    notice = (
      <Notice
        icon={Copy}
        title="Labelling continues in another tab"
        text="Your unfinished work went with it."
      >
        <Button tip="Move your work to this tab" variant="primary" onClick={() => queue.takeOver()}>
          Label here instead
        </Button>
      </Notice>
    );
  } else if (halt?.kind === "outage") {
    const kept = outbox.waiting.length ? " Your answers are kept in this browser." : "";
    const text = `${halt.message}${kept} This page continues by itself.`;
    notice = <Notice icon={CloudOff} title="Waiting for the server" text={text} />;
  } else if (halt?.kind === "error") {
    notice = <Failed text={halt.message} onRetry={() => queue.lease()} />;
  } else if (outbox.waiting.length > 0) {
    notice = <Loading text="Saving your answers…" />;
  } else if (person.role === "admin" && counts.frames === 0 && !importing) {
    notice = <NoFrames />;
  } else if (halt?.completion) {
    notice = <CompletionNotice message={halt.message} {...halt.completion} />;
  } else if (halt?.kind === "wait") {
    const text = `${halt.message} This page continues by itself.`;
    notice = (
      <Notice icon={Hourglass} title="Waiting for frames" text={text}>
        {import_progress && (
          <div className="callout import-wait">
            <ImportMeter progress={import_progress} />
          </div>
        )}
      </Notice>
    );
  } else if (halt?.kind === "done") {
    notice = (
      <Notice icon={CircleCheckBig} title="Nothing left to label" text={halt.message}>
        <LinkButton {...back}>{back.tip}</LinkButton>
      </Notice>
    );
  }
  return <WorkFrame>{notice}</WorkFrame>;
}
