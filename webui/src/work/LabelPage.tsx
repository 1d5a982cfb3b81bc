import { Editor } from "../editor/Editor";
import { Grid } from "../grid/Grid";
import { useLabelInAddress, useProject } from "../projects/project";

export function LabelPage() {
  const Workplace = useProject().unit === "region" ? Editor : Grid;
  const [label] = useLabelInAddress();
  return <Workplace key={label} />;
}
