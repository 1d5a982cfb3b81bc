import { ToggleGroup } from "radix-ui";
import type { ComponentProps } from "react";
import { Tooltip, type TooltipProps } from "./Tooltip";

interface Props<Value> extends Pick<ComponentProps<"div">, "onMouseDown"> {
  label: string;
  value: Value;
  options: readonly ({ value: Value; text: string } & TooltipProps)[];
  onChange: (value: Value) => void;
  disabled?: boolean;
}

export function Segmented<Value>({ label, value, options, onChange, ...rest }: Props<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={options.find((option) => option.value === value)?.text ?? ""}
      onValueChange={(text) => {
        const chosen = options.find((option) => option.text === text);
        if (chosen) onChange(chosen.value);
      }}
      {...rest}
    >
      {options.map(({ text, tip, chord }) => (
        <Tooltip key={text} tip={tip} chord={chord}>
          <ToggleGroup.Item value={text}>{text}</ToggleGroup.Item>
        </Tooltip>
      ))}
    </ToggleGroup.Root>
  );
}
