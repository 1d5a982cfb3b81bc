import { useProject } from "../projects/project";
import { Card, Page } from "../ui/Section";
import { AnnotationImport } from "./AnnotationImport";
import { ExportCard } from "./ExportCard";
import { ModelDownloads } from "./ModelDownloads";
import { Snapshots } from "./Snapshots";

export function FormatsPage() {
  const { model_version } = useProject();
  return (
    <Page narrow title="Formats" text="Bring labels from other tools, and take these with you.">
      <AnnotationImport />
      <ExportCard />
      <Card title="The model" text="Its predictions never share a file with people's labels.">
        {model_version ? (
          <div className="row wrap">
            <ModelDownloads />
          </div>
        ) : (
          <p className="soft">There is none until a label has a positive and a negative answer.</p>
        )}
      </Card>
      <Snapshots />
    </Page>
  );
}
