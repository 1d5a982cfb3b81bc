import { ImagePlus } from "lucide-react";
import { useProject } from "../projects/project";
import { LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";

export function NoFrames() {
  const { id } = useProject();
  return (
    <Notice
      icon={ImagePlus}
      title="No frames are ready yet"
      text="Import images or videos. Labelling can start while the rest come in."
    >
      <LinkButton to={`/projects/${id}/import`} tip="Upload files or folders" variant="primary">
        Import frames
      </LinkButton>
    </Notice>
  );
}
