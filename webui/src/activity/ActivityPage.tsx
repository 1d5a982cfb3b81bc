import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { api, call } from "../api/client";
import { Failures, Jobs, LiveList } from "../imports/Jobs";
import { useProject } from "../projects/project";
import { counted, formatAccuracy, formatCount, formatDate, formatDuration } from "../ui/format";
import { Message } from "../ui/Message";
import { Card, Page } from "../ui/Section";
import { AskedNow } from "./AskedNow";
import "./activity.css";

export function ActivityPage() {
  const { counts } = useProject();
  return (
    <Page title="Activity">
      <AskedNow />
      <div className="columns activity">
        <Versions />
        <div className="stack">
          <BackgroundWork />
          <Jobs />
          {counts.failed > 0 && <Failures />}
        </div>
      </div>
    </Page>
  );
}

function Versions() {
  return (
    <Card title="Model versions" text="Those that the curve keeps have an average precision.">
      <LiveList
        name="models"
        load={async (params) => {
          const page = await call(api.GET("/api/v1/projects/{project_id}/models", { params }));
          return { ...page, items: page.items.map((item) => ({ ...item, id: item.version })) };
        }}
      >
        {({ version, answers, labeling_s, average_precision, created_at }) => (
          <>
            <strong className="figures">{formatCount(version)}</strong>
            <span className="grow soft figures">
              {counted(answers, "answer")} · {formatDuration(labeling_s)}
            </span>
            <span className="caption figures">{formatDate(created_at)}</span>
            <span className="badge figures">
              {average_precision === null ? "–" : formatAccuracy(average_precision)}
            </span>
          </>
        )}
      </LiveList>
    </Card>
  );
}

function BackgroundWork() {
  const project = useProject();
  const chores: [string, boolean, string | null][] = [
    ["Training", project.training, project.learning_error],
    ["Measuring accuracy", project.evaluated_version < project.model_version, null],
    ["Weighing people", project.weighed_changes < project.verdict_changes, null],
  ];
  return (
    <Card title="Background work" text="It follows each answer, and tries again by itself.">
      <ul className="list">
        {chores.map(([name, isBusy, error]) => (
          <li key={name}>
            {error && <CircleAlert className="danger" />}
            {!error &&
              (isBusy ? <LoaderCircle className="spin soft" /> : <CircleCheck className="soft" />)}
            <strong>{name}</strong>
            <span className={error ? "grow danger breakable" : "grow soft"}>
              <Message text={error ?? (isBusy ? "Catching up" : "Up to date")} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
