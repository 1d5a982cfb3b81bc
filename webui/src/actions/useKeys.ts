import { useEffect, useEffectEvent } from "react";
import { chordOf, type Action } from "./action";

/** Whether the focused element has its own use for this keystroke. */
export function belongsToFocus(event: KeyboardEvent): boolean {
  const chord = chordOf(event);
  const inside = (selector: string) => (event.target as Element).closest(selector) !== null;
  if (inside("[role=dialog], [role=menu]")) return true;
  if (chord === "Ctrl+Enter") return false;
  if (inside("input, textarea")) return true;
  if (inside("[role=radio], [role=slider]") && chord.startsWith("Arrow")) return true;
  return inside("button:not([role=checkbox]), a") && (chord === "Enter" || chord === "Space");
}

export function useKeys(actions: readonly Action[]): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const chord = chordOf(event);
    if (belongsToFocus(event)) {
      // Held down, Enter would click a focused button again and again.
      if (event.repeat && chord === "Enter") event.preventDefault();
      return;
    }
    const action = actions.find(({ chords }) => chords.includes(chord));
    if (!action || event.isComposing) return;
    event.preventDefault();
    if (!action.disabled && (action.repeats || !event.repeat)) action.run(event.timeStamp, chord);
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
