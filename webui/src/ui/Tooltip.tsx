import { Tooltip as Radix } from "radix-ui";
import type { ReactElement } from "react";

const KEY_NAMES: Record<string, string> = {
  Escape: "Esc",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};

/** Shows a chord such as "Ctrl+Z" as key caps. */
export function Keys({ chord }: { chord: string }) {
  return (
    <span className="keys" aria-hidden>
      {chord.split(/\+(?=.)/).map((key) => (
        <kbd key={key}>{KEY_NAMES[key] ?? key}</kbd>
      ))}
    </span>
  );
}

export interface TooltipProps {
  tip: string;
  chord?: string;
  side?: "top" | "right" | "bottom" | "left";
}

export function Tooltip({ tip, chord, side, children }: TooltipProps & { children: ReactElement }) {
  return (
    <Radix.Root>
      <Radix.Trigger asChild>{children}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content className="floating tooltip row" side={side} sideOffset={6}>
          {tip}
          {chord && <Keys chord={chord} />}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
