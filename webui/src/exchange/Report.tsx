import { counted, formatCount } from "../ui/format";
import { Message } from "../ui/Message";
import type { ImportReport, Remark } from "./api";

export function Report({ report }: { report: ImportReport }) {
  const { matched, listed, objects, empty, unchanged, new_labels } = report;
  const figures = [
    counted(objects, "object"),
    empty && `${counted(empty, "picture")} with none`,
    unchanged && `${formatCount(unchanged)} already here`,
  ];
  return (
    <div className="callout" role="status">
      <div className="stack tight grow breakable">
        <strong>
          {report.dry_run ? "Would import" : "Imported"} {formatCount(matched)} of{" "}
          {counted(listed, "picture")} as {report.purpose}
        </strong>
        <p className="soft">{figures.filter(Boolean).join(" · ")}</p>
        {new_labels.length > 0 && <p>New labels: {new_labels.join(", ")}</p>}
        <Remarks heading="Left out" remarks={report.unmatched} />
        <Remarks heading="Note" remarks={report.notes} />
      </div>
    </div>
  );
}

function Remarks({ heading, remarks }: { heading: string; remarks: Remark[] }) {
  return remarks.map(({ reason, count, examples }) => (
    <details key={reason}>
      <summary>
        {heading} ({formatCount(count)}): <Message text={reason} />
      </summary>
      <p className="caption">{examples.join(", ")}</p>
    </details>
  ));
}
