import * as icons from "lucide-react";
import { DIGITS, type Action } from "../actions/action";
import type { Gesture } from "../actions/KeyHelp";
import type { Drawing } from "./drawing";
import { IMPORTANCE_NAMES } from "./objects";
import { scaleBrush, tools, type Tool } from "./tools";
import type { Viewport } from "./viewport";

const BRUSH_STEP = 1.25;
const ZOOM_STEP = 1.4;

export interface EditorParts {
  drawing: Drawing;
  viewport: Viewport;
  /** In the order of the digit keys. */
  labels: readonly string[];
  openLabels: () => void;
  focusDescription: () => void;
  submit: Action["run"];
  submitNothing: Action["run"];
  skip: Action["run"];
}

type Group = Record<string, Omit<Action, "group">>;

/** Whatever the action, a stroke under way ends first, so it is never left out or split. */
function group<Actions extends Group>(name: string, drawing: Drawing, actions: Actions) {
  const entries = Object.entries(actions).map(([key, action]) => {
    const run: Action["run"] = (at, chord) => {
      drawing.finishStroke();
      action.run(at, chord);
    };
    return [key, { ...action, group: name, run }];
  });
  return Object.fromEntries(entries) as Record<keyof Actions, Action>;
}

function answerActions({ drawing, submit, submitNothing, skip }: EditorParts) {
  return group("Answer", drawing, {
    submit: {
      label: "Submit, or close the polygon",
      chords: ["Enter", "Ctrl+Enter"],
      icon: icons.Check,
      run: (at) => (drawing.get().outline ? drawing.closeOutline() : submit(at)),
    },
    nothing: { label: "Nothing here", chords: ["X"], icon: icons.Ban, run: submitNothing },
    skip: {
      label: "Skip this frame",
      chords: ["Ctrl+Space", "S"],
      icon: icons.SkipForward,
      run: skip,
    },
  });
}

function toolActions({ drawing }: EditorParts) {
  const tool = (tool: Tool, label: string, chord: string, icon: icons.LucideIcon) => ({
    label,
    chords: [chord],
    icon,
    pressed: tools.get().tool === tool,
    run() {
      if (tool !== "polygon") {
        drawing.closeOutline();
        drawing.set({ outline: null });
      }
      tools.set({ tool });
    },
  });
  const size = (label: string, chord: string, icon: icons.LucideIcon, factor: number) => ({
    label,
    chords: [chord],
    icon,
    repeats: true,
    run: () => scaleBrush(factor),
  });
  return group("Tools", drawing, {
    select: tool("select", "Select and pan", "V", icons.MousePointer2),
    brush: tool("brush", "Brush", "B", icons.Brush),
    eraser: tool("eraser", "Eraser", "E", icons.Eraser),
    polygon: tool("polygon", "Polygon", "P", icons.Pentagon),
    larger: size("Larger brush", "]", icons.CirclePlus, BRUSH_STEP),
    smaller: size("Smaller brush", "[", icons.CircleMinus, 1 / BRUSH_STEP),
  });
}

function objectActions({ drawing, labels, openLabels, focusDescription }: EditorParts) {
  const { history, outline, selected } = drawing.get();
  const count = history.items.length;
  const disabled = !drawing.current;
  return group("Objects", drawing, {
    next: {
      label: "Start the next object",
      chords: ["N"],
      icon: icons.Plus,
      run() {
        drawing.closeOutline();
        drawing.select(null);
        if (["select", "eraser"].includes(tools.get().tool)) tools.set({ tool: "brush" });
      },
    },
    step: {
      label: "Select another object",
      chords: ["ArrowDown", "ArrowUp"],
      disabled: count === 0,
      run(_, chord) {
        const index = chord === "ArrowUp" ? (selected || count) - 1 : (selected ?? -1) + 1;
        drawing.select(index % count);
      },
    },
    remove: {
      label: "Remove the object",
      chords: ["Delete", "Backspace"],
      icon: icons.Trash2,
      run: () => (outline ? drawing.undo() : drawing.remove()),
    },
    restoreSeed: {
      label: "Bring the seed mask back",
      chords: ["R"],
      icon: icons.Sparkles,
      disabled: !drawing.canRestoreSeed,
      run: () => drawing.restoreSeed(),
    },
    findLabel: { label: "Find a label", chords: ["L"], run: openLabels },
    pickLabel: {
      label: "Pick one of the first labels",
      chords: DIGITS,
      run(_, digit) {
        const label = labels[Number(digit) - 1];
        if (label) drawing.setLabel(label);
      },
    },
    importance: {
      label: "Step through importance",
      chords: ["I"],
      disabled,
      run() {
        const importance = (drawing.current?.importance ?? IMPORTANCE_NAMES.length) - 1;
        drawing.change({ importance: importance < 0 ? null : importance });
      },
    },
    describe: { label: "Type a description", chords: ["T"], disabled, run: focusDescription },
    cancel: {
      label: "Drop the polygon, or deselect",
      chords: ["Escape"],
      run: () => drawing.set(outline ? { outline: null } : { selected: null }),
    },
    undo: {
      label: "Undo",
      chords: ["Ctrl+Z"],
      icon: icons.Undo2,
      repeats: true,
      disabled: history.done.length === 0 && !outline,
      run: () => drawing.undo(),
    },
    redo: {
      label: "Redo",
      chords: ["Ctrl+Shift+Z", "Ctrl+Y"],
      icon: icons.Redo2,
      repeats: true,
      disabled: history.undone.length === 0,
      run: () => drawing.redo(),
    },
  });
}

function viewActions({ drawing, viewport }: EditorParts) {
  const { masksHidden } = tools.get();
  const zoom = (factor: number) => ({ repeats: true, run: () => viewport.zoom(factor) });
  return group("View", drawing, {
    hide: {
      label: "Hide masks",
      chords: ["H"],
      icon: masksHidden ? icons.EyeOff : icons.Eye,
      pressed: masksHidden,
      run: () => tools.set({ masksHidden: !masksHidden }),
    },
    zoomIn: { label: "Zoom in", chords: ["+", "="], icon: icons.ZoomIn, ...zoom(ZOOM_STEP) },
    zoomOut: { label: "Zoom out", chords: ["-"], icon: icons.ZoomOut, ...zoom(1 / ZOOM_STEP) },
    fit: { label: "Fit to the window", chords: ["0"], icon: icons.Scan, run: () => viewport.fit() },
  });
}

export function editorActions(parts: EditorParts) {
  return {
    ...answerActions(parts),
    ...objectActions(parts),
    ...toolActions(parts),
    ...viewActions(parts),
  };
}

export type EditorActions = ReturnType<typeof editorActions>;

export const EDITOR_GESTURES: Gesture[] = [
  { group: "Tools", label: "Cut away with brush or polygon", chords: ["Right click", "Alt+click"] },
  { group: "View", label: "Zoom at the pointer", chords: ["Wheel"] },
  { group: "View", label: "Pan", chords: ["Middle drag", "Space+drag"] },
  { group: "View", label: "Fit with the mouse", chords: ["Double click"] },
];
