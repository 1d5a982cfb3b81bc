import { Check, CheckCheck, Maximize2, SkipForward } from "lucide-react";
import { DIGITS, type Action } from "../actions/action";
import type { Gesture } from "../actions/KeyHelp";
import type { Frame, Task } from "../api/types";
import { clamp } from "../geometry/points";
import { toggleLabel, toggleSkip, type Ticks } from "./ticks";

/** The whole page fits the window, so no frame is answered below the fold. */
export const [COLUMNS, ROWS] = [4, 3];

const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -COLUMNS,
  ArrowDown: COLUMNS,
};

export const GRID_GESTURES: Gesture[] = [
  { group: "Frames", label: "Tick with the mouse", chords: ["Click"] },
  { group: "Frames", label: "Skip with the mouse", chords: ["Right click", "Alt+click"] },
];

interface GridParts {
  tasks: readonly Task[];
  ticks: Ticks;
  change: (ticks: Ticks) => void;
  /** The label that a tick gives, among `labels`. */
  label: string;
  labels: readonly string[];
  setLabel: (label: string) => void;
  /** The place of the frame that keys act on. */
  cursor: number | null;
  setCursor: (place: number) => void;
  openLabels: () => void;
  enlarge: (frame: Frame | undefined) => void;
  submit: Action["run"];
  skipPage: Action["run"];
}

export function gridActions(parts: GridParts) {
  const { tasks, ticks, change, label, labels, setLabel, cursor, setCursor } = parts;
  const pointed = tasks[cursor ?? 0]!;
  const atCursor = (run: () => void) => () => {
    setCursor(cursor ?? 0);
    run();
  };
  return {
    submit: {
      group: "Answer",
      label: "Submit the page",
      chords: ["Enter", "Ctrl+Enter"],
      icon: Check,
      run: parts.submit,
    },
    skipPage: {
      group: "Answer",
      label: "Skip the whole page",
      chords: ["Ctrl+Space"],
      icon: SkipForward,
      run: parts.skipPage,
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
      run: atCursor(() => parts.enlarge(pointed.frame)),
    },
    findLabel: {
      group: "Labels",
      label: "Find a label",
      chords: ["L"],
      run: parts.openLabels,
    },
    pickLabel: {
      group: "Labels",
      label: "Pick one of the first labels",
      chords: DIGITS,
      run: (_, digit) => setLabel(labels[Number(digit) - 1] ?? label),
    },
  } satisfies Record<string, Action>;
}
