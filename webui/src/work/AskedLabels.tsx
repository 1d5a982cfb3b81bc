import { formatCount } from "../ui/format";
import { LabelName } from "../ui/labels";

const MOST_NAMED = 6;

/** The labels that a task asks about. */
export function AskedLabels({ labels }: { labels: readonly string[] }) {
  return (
    <div className="row wrap asked" data-testid="asked">
      {labels.slice(0, MOST_NAMED).map((label) => (
        <LabelName key={label} label={label} />
      ))}
      {labels.length > MOST_NAMED && (
        <span className="soft">and {formatCount(labels.length - MOST_NAMED)} more</span>
      )}
    </div>
  );
}
