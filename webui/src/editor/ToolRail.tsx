import { ActionButton } from "../actions/ActionButton";
import { useStore } from "../ui/store";
import { Tooltip } from "../ui/Tooltip";
import type { EditorActions } from "./actions";
import { tools } from "./tools";

export function ToolRail({ actions }: { actions: EditorActions }) {
  const { brushSize } = useStore(tools);
  const buttons = (...names: (keyof EditorActions)[]) =>
    names.map((name) => (
      <ActionButton key={name} action={actions[name]} variant="quiet" side="right" />
    ));
  return (
    <div className="tool-rail" role="group" aria-label="Tools">
      {buttons("select", "brush", "eraser", "polygon")}
      <hr />
      {buttons("larger")}
      <Tooltip tip="The brush's width on the screen, in pixels" side="right">
        <span className="caption figures">{brushSize}</span>
      </Tooltip>
      {buttons("smaller")}
      <hr />
      {buttons("undo", "redo", "restoreSeed")}
      <span className="grow" />
      {buttons("hide", "zoomIn", "zoomOut", "fit")}
    </div>
  );
}
