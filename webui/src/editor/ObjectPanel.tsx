import { Sparkles, Trash2 } from "lucide-react";
import type { ComponentProps, Ref } from "react";
import { ActionButton, keepKeysOnPage } from "../actions/ActionButton";
import { Button } from "../ui/Button";
import { Field } from "../ui/Form";
import { LabelPicker } from "../ui/LabelPicker";
import { LabelName } from "../ui/labels";
import { Segmented } from "../ui/Segmented";
import { useStore } from "../ui/store";
import { Tooltip } from "../ui/Tooltip";
import type { EditorActions } from "./actions";
import type { Drawing } from "./drawing";
import { IMPORTANCE_NAMES } from "./objects";

const MAX_DESCRIPTION = 5000;
const IMPORTANCE_OPTIONS = [
  { value: null, text: "–", tip: "Not rated", chord: "I" },
  ...IMPORTANCE_NAMES.map((tip, value) => ({ value, text: String(value), tip, chord: "I" })),
];

export function ObjectList({ drawing, actions }: { drawing: Drawing; actions: EditorActions }) {
  const { history, selected } = useStore(drawing);
  return (
    <section className="objects">
      <header className="row">
        <h3 className="grow">Objects</h3>
        <ActionButton action={actions.next} variant="quiet">
          New
        </ActionButton>
      </header>
      <ul aria-label="Objects">
        {history.items.map(({ label, mask, importance }, index) => (
          <li key={index} className="row" aria-current={index === selected}>
            <Tooltip tip="Select this object" chord="ArrowDown" side="left">
              <button
                className="row grow"
                onMouseDown={keepKeysOnPage}
                onClick={() => drawing.select(index)}
              >
                <LabelName label={label} />
                {drawing.isSeed(mask) && (
                  <span className="badge accent">
                    <Sparkles /> Seed
                  </span>
                )}
                {importance !== null && (
                  <span className="badge">{IMPORTANCE_NAMES[importance]}</span>
                )}
              </button>
            </Tooltip>
            <Button
              tip={actions.remove.label}
              chord="Delete"
              icon={Trash2}
              variant="quiet"
              onMouseDown={keepKeysOnPage}
              onClick={() => drawing.remove(index)}
            />
          </li>
        ))}
      </ul>
      {selected === null && (
        <p className="caption next-object">Draw on the picture to add an object.</p>
      )}
    </section>
  );
}

interface FieldsProps extends Pick<ComponentProps<typeof LabelPicker>, "labels" | "keyboard"> {
  drawing: Drawing;
  descriptionRef: Ref<HTMLTextAreaElement>;
}

export function ObjectFields({ drawing, descriptionRef, ...picker }: FieldsProps) {
  const { history, selected, label } = useStore(drawing);
  const object = history.items[selected ?? -1];
  const importance = object?.importance ?? null;
  return (
    <section className="stack object-fields">
      <div className="field">
        <span>{object ? "Label" : "Label of the next object"}</span>
        <LabelPicker
          {...picker}
          value={object?.label ?? label}
          onChange={(chosen) => chosen && drawing.setLabel(chosen)}
        />
      </div>
      <div className="field">
        <span className="row">
          <span className="grow">Importance</span>
          <span className="caption">{IMPORTANCE_NAMES[importance ?? -1] ?? "Not rated"}</span>
        </span>
        <Segmented
          label="Importance"
          options={IMPORTANCE_OPTIONS}
          value={importance}
          disabled={!object}
          onMouseDown={keepKeysOnPage}
          onChange={(importance) => drawing.change({ importance })}
        />
      </div>
      <Field
        multiline
        label="Description"
        ref={descriptionRef}
        rows={2}
        maxLength={MAX_DESCRIPTION}
        placeholder="Optional. Press T to type."
        disabled={!object}
        value={object?.description ?? ""}
        onChange={(event) => drawing.describe(event.target.value)}
        onKeyDown={(event) => {
          const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
          if (!ends || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.blur();
        }}
      />
    </section>
  );
}
