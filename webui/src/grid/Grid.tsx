import { useQueries } from "@tanstack/react-query";
import { Check, CheckCheck, Maximize2, SkipForward } from "lucide-react";
import { useState } from "react";
import { DIGITS, type Action } from "../actions/action";
import { ActionButton, keepKeysOnPage } from "../actions/ActionButton";
import { KeyHelp, type Gesture } from "../actions/KeyHelp";
import { pictureQuery } from "../api/pictures";
import { clamp } from "../geometry/points";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { counted } from "../ui/format";
import { FrameDialog } from "../ui/Frames";
import { LabelPicker } from "../ui/LabelPicker";
import { LabelName } from "../ui/labels";
import { Keys } from "../ui/Tooltip";
import type { Queue } from "../work/queue";
import type { Sheet } from "../work/sheet";
import { onceSeen, useQueue, useSeenAt } from "../work/useQueue";
import { NoSheet, WorkFrame } from "../work/WorkFrame";
import { pageResult, tickedLabels, toggleLabel, toggleSkip, type Ticks } from "./ticks";
import { Tile } from "./Tile";
import "./grid.css";

/** The whole page fits the window, so no frame is answered below the fold. See grid.css. */
const COLUMNS = 4;
const PAGE = { sheetSize: COLUMNS * 3, preloadDelayMs: 1500 };
const MOST_LABEL_BUTTONS = 5;
const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -COLUMNS,
  ArrowDown: COLUMNS,
};
const GESTURES: Gesture[] = [
  { group: "Frames", label: "Tick with the mouse", chords: ["Click"] },
  { group: "Frames", label: "Skip with the mouse", chords: ["Right click", "Alt+click"] },
];

const thumbnails = (sheet?: Sheet<Ticks>) =>
  sheet?.tasks.map(({ frame }) => pictureQuery(frame.thumbnail_url)) ?? [];

export function Grid() {
  const { queue, sheets, halt } = useQueue<Ticks>(PAGE);
  const [label, setLabel] = useState("");
  useQueries({ queries: sheets.flatMap(thumbnails) });
  if (!sheets[0]) return <NoSheet queue={queue} halt={halt} />;
  return <GridPage key={sheets[0].id} {...{ queue, sheet: sheets[0], label, setLabel }} />;
}

interface PageProps {
  queue: Queue<Ticks>;
  sheet: Sheet<Ticks>;
  label: string;
  setLabel: (label: string) => void;
}

function GridPage({ queue, sheet, label: chosenLabel, setLabel }: PageProps) {
  const { tasks } = sheet;
  const asked = new Set(tasks.flatMap((task) => task.labels));
  const labels = useProject().labels.filter((name) => asked.has(name));
  const label = asked.has(chosenLabel) ? chosenLabel : tasks[0].labels[0]!;
  const [ticks, setTicks] = useState(sheet.content ?? {});
  const [cursor, setCursor] = useState<number | null>(null);
  const [labelsOpen, setLabelsOpen] = useState(false);
  const [enlarged, setEnlarged] = useState(false);
  const pictures = useQueries({ queries: thumbnails(sheet) });
  const seenAt = useSeenAt(
    sheet,
    pictures.every(({ isPending }) => !isPending),
  );
  const pointed = tasks[cursor ?? 0]!;

  function change(next: Ticks): void {
    setTicks(next);
    queue.saveContent(sheet, next);
  }

  function finish(skipAll: boolean): void {
    // A frame whose picture never showed is skipped, never answered "no".
    const unseen = tasks.filter((_, index) => skipAll || !pictures[index]!.data);
    const skipped = Object.fromEntries(unseen.map(({ id }) => [id, "skipped" as const]));
    queue.finish(sheet, pageResult(tasks, { ...ticks, ...skipped }, sheet.activeMs));
  }

  const atCursor = (run: () => void) => () => {
    setCursor(cursor ?? 0);
    run();
  };
  const actions = {
    submit: {
      group: "Answer",
      label: "Submit the page",
      chords: ["Enter", "Ctrl+Enter"],
      icon: Check,
      run: onceSeen(seenAt, () => finish(false)),
    },
    skipPage: {
      group: "Answer",
      label: "Skip the whole page",
      chords: ["Ctrl+Space"],
      icon: SkipForward,
      run: onceSeen(seenAt, () => finish(true)),
    },
    move: {
      group: "Frames",
      label: "Move among the frames",
      chords: Object.keys(MOVES),
      repeats: true,
      run: (_, chord) =>
        setCursor(cursor === null ? 0 : clamp(cursor + MOVES[chord!]!, 0, tasks.length - 1)),
    },
    tick: {
      group: "Frames",
      label: "Tick or untick the frame",
      chords: ["Space"],
      run: atCursor(() => change(toggleLabel(ticks, [pointed], label))),
    },
    tickAll: {
      group: "Frames",
      label: "Tick or untick all",
      chords: ["A"],
      icon: CheckCheck,
      run: () => change(toggleLabel(ticks, tasks, label)),
    },
    skip: {
      group: "Frames",
      label: "Skip the frame",
      chords: ["S"],
      run: atCursor(() => change(toggleSkip(ticks, pointed))),
    },
    enlarge: {
      group: "View",
      label: "Enlarge the frame",
      chords: ["Z"],
      icon: Maximize2,
      run: atCursor(() => setEnlarged(true)),
    },
    findLabel: {
      group: "Labels",
      label: "Find a label",
      chords: ["L"],
      run: () => setLabelsOpen(true),
    },
    pickLabel: {
      group: "Labels",
      label: "Pick one of the first labels",
      chords: DIGITS,
      run: (_, digit) => setLabel(labels[Number(digit) - 1] ?? label),
    },
  } satisfies Record<string, Action>;

  const tickedCount = tasks.filter((task) => tickedLabels(ticks, task).length > 0).length;
  return (
    <WorkFrame
      subject={cursor === null ? undefined : pointed.frame.name}
      help={<KeyHelp actions={Object.values(actions)} gestures={GESTURES} />}
    >
      <main className="grid" data-task={sheet.id} aria-busy={seenAt === Infinity}>
        <div className="tiles">
          {tasks.map((task, index) => (
            <Tile
              key={task.id}
              name={task.frame.name}
              picture={pictures[index]!}
              ticked={tickedLabels(ticks, task).includes(label)}
              skipped={ticks[task.id] === "skipped"}
              labels={labels.length > 1 ? tickedLabels(ticks, task) : []}
              underCursor={index === cursor}
              onPoint={() => setCursor(index)}
              onTick={() => change(toggleLabel(ticks, [task], label))}
              onSkip={() => change(toggleSkip(ticks, task))}
            />
          ))}
        </div>
        <footer className="row wrap">
          <div className="row wrap grow grid-question">
            <span className="soft">
              {labels.length > 1
                ? "Tick the matches for each label"
                : "Tick every frame that shows"}
            </span>
            {labels.length === 1 && <LabelName label={label} />}
            {labels.length > 1 &&
              labels.length <= MOST_LABEL_BUTTONS &&
              labels.map((name, index) => (
                <Button
                  key={name}
                  tip="Tick with this label"
                  chord={DIGITS[index]}
                  aria-pressed={name === label}
                  onMouseDown={keepKeysOnPage}
                  onClick={() => setLabel(name)}
                >
                  <LabelName label={name} />
                </Button>
              ))}
            {labels.length > MOST_LABEL_BUTTONS && (
              <LabelPicker
                labels={labels}
                value={label}
                onChange={(name) => setLabel(name ?? label)}
                keyboard={{ open: labelsOpen, onOpenChange: setLabelsOpen }}
              />
            )}
          </div>
          <span className="caption figures">
            {tickedCount} of {counted(tasks.length, "frame")} ticked
          </span>
          <ActionButton action={actions.enlarge} variant="quiet" />
          <ActionButton action={actions.tickAll} variant="quiet" />
          <ActionButton action={actions.skipPage}>Skip page</ActionButton>
          <ActionButton action={actions.submit} variant="primary" className="submit">
            Submit page <Keys chord="Enter" />
          </ActionButton>
        </footer>
      </main>
      {enlarged && <FrameDialog frame={pointed.frame} onClose={() => setEnlarged(false)} />}
    </WorkFrame>
  );
}
