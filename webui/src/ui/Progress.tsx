import { Progress as Radix } from "radix-ui";
import { clamp } from "../geometry/points";

/** `share` runs from 0 to 1, or is null while the total is unknown. */
export function Progress({ label, share }: { label: string; share: number | null }) {
  const percent = share === null ? null : clamp(100 * share || 0, 0, 100);
  return (
    <Radix.Root className="progress" aria-label={label} value={percent}>
      <Radix.Indicator style={percent === null ? undefined : { width: `${percent}%` }} />
    </Radix.Root>
  );
}
