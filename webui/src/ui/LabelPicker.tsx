import { Command } from "cmdk";
import { ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { Button } from "./Button";
import { formatCount } from "./format";
import { LabelName } from "./labels";
import { Keys } from "./Tooltip";

const MOST_SHOWN = 50;

interface Props {
  tip?: string;
  labels: readonly string[];
  value: string | null;
  onChange: (label: string | null) => void;
  /** The text of a first choice that stands for no one label, and gives null. */
  allText?: string;
  /** For a page that opens the picker by key, and whose digit keys choose the first labels. */
  keyboard?: { open: boolean; onOpenChange: (open: boolean) => void };
}

/** Names that are the text come first, then those that start with it, then those that hold it. */
function searchLabels(labels: readonly string[], text: string): string[] {
  const wanted = text.trim().toLowerCase();
  const rank = (name: string) => (name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2);
  return labels
    .filter((label) => label.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a.toLowerCase()) - rank(b.toLowerCase()));
}

export function LabelPicker({ keyboard, onChange, ...props }: Props) {
  const [ownOpen, setOwnOpen] = useState(false);
  const { open, onOpenChange } = keyboard ?? { open: ownOpen, onOpenChange: setOwnOpen };
  return (
    <Popover.Root open={open} onOpenChange={onOpenChange}>
      <Popover.Trigger asChild>
        <Button
          tip={props.tip ?? "Choose a label"}
          chord={keyboard && "L"}
          className="label-picker"
          onMouseDown={(event) => keyboard && event.preventDefault()}
        >
          {props.value === null ? props.allText : <LabelName label={props.value} />}
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating menu picker"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          // With focus back on the button, Enter would reopen the picker instead of submitting.
          onCloseAutoFocus={(event) => keyboard && event.preventDefault()}
        >
          <LabelSearch
            {...props}
            keyboard={keyboard}
            onChange={(label) => {
              onOpenChange(false);
              onChange(label);
            }}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function LabelSearch({ labels, allText, keyboard, onChange }: Props) {
  const [text, setText] = useState("");
  const found = searchLabels(labels, text);
  return (
    <Command shouldFilter={false} label="Find a label" loop>
      <Command.Input
        className="input"
        placeholder="Find a label"
        value={text}
        onValueChange={setText}
      />
      <Command.List>
        {allText && !text && (
          <Command.Item className="row menu-item" value="all" onSelect={() => onChange(null)}>
            {allText}
          </Command.Item>
        )}
        {found.slice(0, MOST_SHOWN).map((label, index) => (
          <Command.Item
            key={label}
            className="row menu-item"
            value={`label ${labels.indexOf(label)}`}
            title={label}
            onSelect={() => onChange(label)}
          >
            <LabelName label={label} />
            <span className="grow" />
            {keyboard && !text && index < 9 && <Keys chord={String(index + 1)} />}
          </Command.Item>
        ))}
      </Command.List>
      {found.length === 0 && <p className="caption">No label has this in its name.</p>}
      {found.length > MOST_SHOWN && (
        <p className="caption">Type to search {formatCount(found.length - MOST_SHOWN)} more.</p>
      )}
    </Command>
  );
}
