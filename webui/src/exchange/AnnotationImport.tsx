import { FileUp, FolderUp } from "lucide-react";
import { useState } from "react";
import { entriesOf, filesIn, type NamedFile } from "../imports/files";
import { useProject } from "../projects/project";
import { FileButton, useFileDrop } from "../ui/FileInput";
import { Choice, Field, Form, Select, type FormValues } from "../ui/Form";
import { counted } from "../ui/format";
import { Card } from "../ui/Section";
import { toast } from "../ui/Toast";
import { importAnnotations, type ImportOptions, type ImportReport } from "./api";
import { Report } from "./Report";

// A folder also holds its pictures, which need not be sent.
const ANNOTATION_FILE =
  /\.(jsonl?|xml|txt|[ct]sv|ya?ml|names|labels|zip)$|^(?!.*\/(jpeg)?images\/).*\.png$/i;
const isWanted = ({ name }: NamedFile) => ANNOTATION_FILE.test(name);
const FORMATS = {
  "": "Detect from the files",
  coco: "COCO",
  yolo: "YOLO",
  voc: "Pascal VOC",
  png: "PNG masks",
  cvat: "CVAT XML",
  labelme: "LabelMe",
  "label-studio": "Label Studio JSON",
  csv: "CSV of frame labels",
};

export function AnnotationImport() {
  const { id, unit } = useProject();
  const [files, setFiles] = useState<NamedFile[]>([]);
  const [report, setReport] = useState<ImportReport>();

  function choose(found: NamedFile[]): void {
    if (found.length === 0) toast("There are no annotation files in that.", "problem");
    setFiles(found);
    setReport(undefined);
  }
  function pick(list: FileList | null): void {
    const named = Array.from(list ?? [], (file) => ({
      file,
      name: file.webkitRelativePath || file.name,
    }));
    choose(named.filter((each) => !each.file.webkitRelativePath || isWanted(each)));
  }
  useFileDrop((transfer) => {
    filesIn(entriesOf(transfer), isWanted).then(choose, (error: Error) =>
      toast(error.message, "problem"),
    );
  });

  async function send(values: FormValues): Promise<void> {
    setReport(undefined);
    if (files.length === 0) throw new Error("Choose the annotation files first.");
    const classes = values.text("classes").split(",");
    const options = {
      purpose: values.text("purpose"),
      format: values.text("format") || undefined,
      label: classes.map((name) => name.trim()).filter(Boolean),
      ...Object.fromEntries(values.all("switches").map((name) => [name, true])),
    };
    setReport(await importAnnotations(id, files, options as ImportOptions));
  }

  const purposes = {
    answers: "Answers",
    gold: "Gold frames, to check people against",
    ...(unit === "region" && { seeds: "Seed masks, for people to correct" }),
  };
  return (
    <Card
      title="Import annotations"
      text="They are matched to this project's frames by name, so import the pictures first."
    >
      <Form verb="Import annotations" onSubmit={send}>
        <div className="row wrap">
          <FileButton
            takes="files"
            tip="Annotation files, a zip or a tar"
            icon={FileUp}
            onPick={pick}
          >
            Choose files
          </FileButton>
          <FileButton takes="folder" tip="A whole labelled set" icon={FolderUp} onPick={pick}>
            Choose a folder
          </FileButton>
          <span className="soft grow clip">
            {files.length > 1
              ? counted(files.length, "file")
              : (files[0]?.name ?? "or drop them here")}
          </span>
        </div>
        <div className="columns">
          <Select label="Use them as" name="purpose" options={purposes} />
          <Select label="Their format" name="format" options={FORMATS} />
        </div>
        <Field
          label="Classes"
          name="classes"
          hint="Only for YOLO files and PNG masks that come without a list. In order, with commas."
        />
        <div className="stack tight">
          <Choice
            type="checkbox"
            name="switches"
            value="skip_empty"
            label="Leave out pictures without objects"
            hint="Otherwise they count as checked, with nothing there."
          />
          <Choice
            type="checkbox"
            name="switches"
            value="ignore_folders"
            label="Match a file's name in any folder"
          />
          <Choice
            type="checkbox"
            name="switches"
            value="dry_run"
            label="Only check, and store nothing"
          />
        </div>
      </Form>
      {report && <Report report={report} />}
    </Card>
  );
}
