import { useQueries, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { ActionButton } from "../actions/ActionButton";
import { KeyHelp } from "../actions/KeyHelp";
import { pictureQuery } from "../api/pictures";
import type { AnswerObject } from "../api/types";
import { useProject } from "../projects/project";
import { Loaded } from "../ui/Notice";
import { useStore } from "../ui/store";
import { toast } from "../ui/Toast";
import { Keys } from "../ui/Tooltip";
import type { Queue } from "../work/queue";
import type { Sheet } from "../work/sheet";
import { onceSeen, useQueue, useSeenAt } from "../work/useQueue";
import { NoSheet, WorkFrame } from "../work/WorkFrame";
import { EDITOR_GESTURES, editorActions } from "./actions";
import { Canvas } from "./Canvas";
import { Drawing, type SavedDrawing } from "./drawing";
import { ObjectFields, ObjectList } from "./ObjectPanel";
import { answerObjects } from "./objects";
import { Question } from "./Question";
import { ToolRail } from "./ToolRail";
import { tools } from "./tools";
import { Viewport } from "./viewport";
import "./editor.css";

export function Editor() {
  const options = { sheetSize: 1, preloadDelayMs: 0 };
  const { queue, sheets, halt } = useQueue<SavedDrawing>(options);
  useQueries({ queries: sheets.map(({ tasks }) => pictureQuery(tasks[0].frame.image_url)) });
  return sheets[0] ? (
    <TaskEditor queue={queue} sheet={sheets[0]} />
  ) : (
    <NoSheet queue={queue} halt={halt} />
  );
}

function TaskEditor({ queue, sheet }: { queue: Queue<SavedDrawing>; sheet: Sheet<SavedDrawing> }) {
  const project = useProject();
  const [task] = sheet.tasks;
  const picture = useQuery(pictureQuery(task.frame.image_url));
  const seenAt = useSeenAt(sheet, picture.isSuccess);
  const [viewport] = useState(() => new Viewport());
  const [labelsOpen, setLabelsOpen] = useState(false);
  const [descriptionBox, setDescriptionBox] = useState<HTMLTextAreaElement | null>(null);
  const labels = [...new Set([...task.labels, ...project.labels])];

  const drawing = useMemo(
    () => new Drawing(sheet.tasks[0], sheet.content, tools.get().lastLabel),
    [sheet],
  );
  useEffect(
    () => drawing.subscribe(() => queue.saveContent(sheet, drawing.save())),
    [queue, sheet, drawing],
  );
  const { outline } = useStore(drawing);
  useStore(tools);

  const onlySeed = () => drawing.objects.every(({ mask }) => drawing.isSeed(mask));
  const done = () => ({ task_id: task.id, active_ms: sheet.activeMs });
  const answer = (objects: AnswerObject[]) => {
    tools.set({ lastLabel: drawing.get().label });
    queue.finish(sheet, { answers: [{ ...done(), objects }], skips: [] });
  };
  const unlessDrawn = (run: () => void) => () => {
    if (onlySeed() && !outline) run();
    else toast("That would drop what you drew. Remove it first, or submit it.");
  };
  const skip = unlessDrawn(() => queue.finish(sheet, { answers: [], skips: [done()] }));
  const actions = editorActions({
    drawing,
    viewport,
    labels,
    openLabels: () => setLabelsOpen(true),
    focusDescription: () => descriptionBox?.focus(),
    submit: onceSeen(seenAt, () => {
      if (drawing.objects.length) answer(answerObjects(task, drawing.objects));
      else toast("Nothing is marked. Draw an object, or press X if there is nothing here.");
    }),
    submitNothing: onceSeen(
      seenAt,
      unlessDrawn(() => answer([])),
    ),
    skip: picture.isError ? skip : onceSeen(seenAt, skip),
  });

  let submitText = drawing.objects.length && onlySeed() ? "Accept the seed" : "Submit";
  if (outline) submitText = "Close the polygon";
  return (
    <WorkFrame
      subject={task.frame.name}
      help={<KeyHelp actions={Object.values(actions)} gestures={EDITOR_GESTURES} />}
    >
      <main className="editor" data-task={task.id} aria-busy={seenAt === Infinity}>
        <ToolRail actions={actions} />
        <div className="stage">
          <Canvas drawing={drawing} picture={picture.data} viewport={viewport} />
          <Loaded query={picture}>{() => null}</Loaded>
        </div>
        <aside className="side">
          <Question labels={task.labels} />
          <ObjectList drawing={drawing} actions={actions} />
          <ObjectFields
            drawing={drawing}
            labels={labels}
            keyboard={{ open: labelsOpen, onOpenChange: setLabelsOpen }}
            descriptionRef={setDescriptionBox}
          />
          <footer>
            <ActionButton action={actions.submit} variant="primary" className="submit">
              {submitText} <Keys chord="Enter" />
            </ActionButton>
            <ActionButton action={actions.nothing}>Nothing here</ActionButton>
            <ActionButton action={actions.skip}>Skip</ActionButton>
          </footer>
        </aside>
      </main>
    </WorkFrame>
  );
}
