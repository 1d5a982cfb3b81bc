import { formatCount } from "../ui/format";
import { LabelName } from "../ui/labels";
import { Tooltip } from "../ui/Tooltip";

const MOST_NAMED = 3;
const MOST_IN_TIP = 30;

/** The labels that a task asks about. */
export function Question({ labels }: { labels: readonly string[] }) {
  const named = labels.slice(0, labels.length > MOST_NAMED ? MOST_NAMED - 1 : MOST_NAMED);
  const tip = labels.slice(0, MOST_IN_TIP).join(", ") + (labels.length > MOST_IN_TIP ? "…" : "");
  return (
    <Tooltip tip={tip} side="left">
      <section>
        <p className="caption">
          Mark every object with {labels.length > 1 ? "these labels" : "this label"}
        </p>
        <div className="row asked">
          {named.map((label) => (
            <LabelName key={label} label={label} />
          ))}
          {labels.length > named.length && (
            <span className="soft figures">+{formatCount(labels.length - named.length)}</span>
          )}
        </div>
      </section>
    </Tooltip>
  );
}
