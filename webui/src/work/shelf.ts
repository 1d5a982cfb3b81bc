import type { Person } from "../api/types";
import { toast } from "../ui/Toast";

/** What the browser refused to store. It then lasts as long as the page does. */
const unstored = new Map<string, string>();

/** One person's part of the browser's storage, which outlives a reload and a killed tab. */
export class Shelf<Value> {
  private readonly prefix: string;

  constructor(person: Person, name: string) {
    // Another data folder served at this address has the same ids, but not the same times.
    this.prefix = `nearplane/${person.id}/${person.created_at}/${name}/`;
  }

  get(key: string | number): Value | null {
    const text = unstored.get(this.prefix + key) ?? localStorage.getItem(this.prefix + key);
    return JSON.parse(text ?? "null") as Value | null;
  }

  set(key: string | number, value: Value): void {
    const text = JSON.stringify(value);
    try {
      localStorage.setItem(this.prefix + key, text);
      unstored.delete(this.prefix + key);
    } catch {
      if (unstored.size === 0) {
        toast("This browser's storage is full. Submit before you close this tab.", "problem");
      }
      unstored.set(this.prefix + key, text);
    }
  }

  delete(key: string | number): void {
    unstored.delete(this.prefix + key);
    localStorage.removeItem(this.prefix + key);
  }

  values(): Value[] {
    return [...new Set([...Object.keys(localStorage), ...unstored.keys()])]
      .filter((key) => key.startsWith(this.prefix))
      .flatMap((key) => this.get(key.slice(this.prefix.length)) ?? []);
  }

  /** Calls `listener` when another tab changes this shelf. */
  watch(listener: () => void, signal: AbortSignal): void {
    const changed = ({ key }: StorageEvent) => key?.startsWith(this.prefix) && listener();
    window.addEventListener("storage", changed, { signal });
  }
}

window.addEventListener("beforeunload", (event) => {
  if (unstored.size > 0) event.preventDefault();
});
