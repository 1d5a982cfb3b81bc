import type { MouseEvent } from "react";
import { Button, type ButtonProps } from "../ui/Button";
import type { Action } from "./action";

/** A clicked control takes no focus, so Enter and Space keep their meaning for the page. */
export function keepKeysOnPage(event: MouseEvent): void {
  event.preventDefault();
  (document.activeElement as HTMLElement | null)?.blur();
}

export function ActionButton({ action, ...rest }: { action: Action } & Partial<ButtonProps>) {
  return (
    <Button
      tip={action.label}
      chord={action.chords[0]}
      icon={action.icon}
      aria-pressed={action.pressed}
      // Unlike `disabled`, this leaves the tooltip working.
      aria-disabled={action.disabled}
      onMouseDown={keepKeysOnPage}
      onClick={(event) => action.disabled || action.run(event.timeStamp)}
      {...rest}
    />
  );
}
