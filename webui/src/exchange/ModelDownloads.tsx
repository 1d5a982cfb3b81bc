import { Download } from "lucide-react";
import { useProject } from "../projects/project";
import { LinkButton } from "../ui/Button";

/** With no `label`, the predictions are those of every learnt label. */
export function ModelDownloads({ label }: { label?: string }) {
  const { id } = useProject();
  const query = new URLSearchParams(label ? { label } : {});
  const files = [
    [
      "Predictions",
      `predictions/export?${query}`,
      "a score for every frame in the pool, as JSON Lines",
    ],
    ["Model", "model", "the model, to use with nearplane predict"],
  ];
  return files.map(([name, path, what]) => (
    <LinkButton
      key={name}
      to={`/api/v1/projects/${id}/${path}`}
      reloadDocument
      download
      tip={`Download ${what}`}
      icon={Download}
    >
      {name}
    </LinkButton>
  ));
}
