import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { Link } from "react-router";
import { api, call, inProject } from "../api/client";
import { useLiveRefetch } from "../api/useLiveRefetch";
import { ImportMeter } from "../imports/Jobs";
import { NoFrames } from "../imports/NoFrames";
import { useLabelInAddress, useProject } from "../projects/project";
import { LinkButton } from "../ui/Button";
import { counted } from "../ui/format";
import { Loaded, Problem } from "../ui/Notice";
import { Page } from "../ui/Section";
import { AccuracyCard } from "./AccuracyCard";
import { BestFinds } from "./BestFinds";
import { LabelsCard } from "./LabelsCard";
import { SeedCard } from "./SeedCard";
import { AuditCard, CostCard, PoolCard, TimeCard } from "./Summaries";
import { ThresholdCard } from "./ThresholdCard";
import "./dashboard.css";

const REFRESH_MS = 1000;

export function Dashboard() {
  const project = useProject();
  const { id, counts, import_progress, learning_error } = project;
  const exportLabels = counts.labeled > 0 && (
    <div className="row">
      <LinkButton
        to="formats"
        tip="YOLO, VOC, PNG masks, CSV, splits and snapshots"
        variant="quiet"
      >
        Other exports
      </LinkButton>
      <LinkButton
        to={`/api/v1/projects/${id}/export?format=coco`}
        reloadDocument
        download
        tip="Download every answered frame as COCO JSON"
        icon={Download}
      >
        Export COCO
      </LinkButton>
    </div>
  );
  return (
    <Page title={project.name} tools={exportLabels}>
      {learning_error && <Problem text={`Training fails: ${learning_error}`} />}
      {project.paused && (
        <Problem text="The budget is used up, so nobody gets new frames.">
          <Link to="settings">Raise it</Link>
        </Problem>
      )}
      {import_progress && (
        <div className="callout">
          <ImportMeter progress={import_progress} />
        </div>
      )}
      {counts.frames === 0 && !project.importing ? (
        <div className="card">
          <NoFrames />
        </div>
      ) : (
        <Learning />
      )}
      {counts.failed > 0 && (
        <p className="caption">
          {counted(counts.failed, "file")} could not be read. <Link to="import">See why</Link>
        </p>
      )}
    </Page>
  );
}

function Learning() {
  const { id, unit, labels, answers, model_version, evaluated_version } = useProject();
  const [label, setLabel] = useLabelInAddress();
  const query = useQuery({
    queryKey: ["curve", id, label],
    queryFn: () => {
      const params = { ...inProject(id), query: { label } };
      return call(api.GET("/api/v1/projects/{project_id}/curve", { params }));
    },
    placeholderData: keepPreviousData,
  });
  useLiveRefetch(query, [answers, model_version, evaluated_version].join(), REFRESH_MS);
  return (
    <Loaded query={query}>
      {(curve) => (
        <>
          <AccuracyCard curve={curve} label={label} onLabel={setLabel} />
          <div className="columns summaries">
            <PoolCard />
            <TimeCard curve={curve} />
            <CostCard />
            <AuditCard curve={curve} />
          </div>
          <div className="columns">
            <ThresholdCard key={label} label={label ?? labels[0]!} />
            {unit === "region" && <SeedCard />}
            {labels.length > 1 && <LabelsCard curve={curve} onLabel={setLabel} />}
          </div>
          <BestFinds label={label ?? labels[0]!} onLabel={setLabel} />
        </>
      )}
    </Loaded>
  );
}
