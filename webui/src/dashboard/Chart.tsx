import { useEffect, useRef, useState, type ReactNode } from "react";
import uPlot from "uplot";
import type { CurvePoint } from "../api/types";
import { counted, formatAccuracy, formatCount, formatDuration } from "../ui/format";
import { effortAxis, plotData, plotOptions, type Effort } from "./plot";

interface Props {
  points: readonly CurvePoint[];
  effort: Effort;
  /** Shown over the plot. */
  children: ReactNode;
}

export function Chart({ points, effort, children }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<{ index: number; left: number; flip: boolean }>();
  const { title, whole } = effortAxis(effort, points);

  useEffect(() => {
    const box = element.current!;
    const options = plotOptions({ title, whole }, (index, left) =>
      setPointed(index === null ? undefined : { index, left, flip: left > box.clientWidth / 2 }),
    );
    const size = () => ({ width: box.clientWidth, height: box.clientHeight });
    const created = (plot.current = new uPlot({ ...options, ...size() }, undefined, box));
    const resizes = new ResizeObserver(() => created.setSize(size()));
    resizes.observe(box);
    return () => {
      resizes.disconnect();
      created.destroy();
    };
  }, [title, whole]);

  useEffect(() => {
    plot.current!.setData(plotData(points, effortAxis(effort, points)));
  }, [points, effort]);

  const point = pointed && points[pointed.index];
  return (
    <div className="chart">
      <div
        ref={element}
        className="plot"
        role="img"
        aria-label={`Average precision by ${title}, for ${counted(points.length, "model version")}`}
      />
      {children}
      {point && (
        <dl
          className="floating facts readout"
          data-flip={pointed.flip}
          style={{ left: pointed.left }}
        >
          <Readout point={point} />
        </dl>
      )}
    </div>
  );
}

export function interval({ low, high }: CurvePoint): string {
  return low === null || high === null ? "" : `${formatAccuracy(low)} – ${formatAccuracy(high)}`;
}

function Readout({ point }: { point: CurvePoint }) {
  const { average_precision: audited, test_average_precision: tested } = point;
  return (
    <Facts
      rows={{
        Model: formatCount(point.model_version),
        "Average precision": audited === null ? "not measured" : formatAccuracy(audited),
        "90% interval": interval(point),
        "Test set": tested === null ? "" : formatAccuracy(tested),
        Answers: formatCount(point.answers),
        Labelling: formatDuration(point.labeling_s),
        Selection: formatDuration(point.selection_s),
        Training: formatDuration(point.training_s),
      }}
    />
  );
}

/** The rows of a `dl`. An empty value is left out. */
export function Facts({ rows }: { rows: Record<string, string> }) {
  return Object.entries(rows).map(
    ([name, value]) =>
      value && (
        <div key={name} className="row">
          <dt className="grow soft">{name}</dt>
          <dd className="figures">{value}</dd>
        </div>
      ),
  );
}
