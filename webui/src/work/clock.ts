/** After this long without any input, a person is taken to have stopped working. */
export const IDLE_MS = 15_000;

/** Adds up active work: the time that follows an input, until a pause or the idle limit. */
export class ActiveClock {
  private lastInput: number | null = null;

  constructor(private totalMs = 0) {}

  input(now: number): void {
    this.pause(now);
    this.lastInput = now;
  }

  pause(now: number): void {
    this.totalMs = this.read(now);
    this.lastInput = null;
  }

  read(now: number): number {
    return this.totalMs + (this.lastInput === null ? 0 : Math.min(now - this.lastInput, IDLE_MS));
  }
}

/** Feeds the clock from the page until `signal` aborts. Being shown a frame counts as an input. */
export function watchActivity(clock: ActiveClock, signal: AbortSignal): void {
  const pause = () => clock.pause(performance.now());
  const note = () => (document.hidden ? pause() : clock.input(performance.now()));
  const options = { signal, capture: true, passive: true };
  for (const type of ["pointerdown", "pointermove", "keydown", "wheel", "visibilitychange"]) {
    window.addEventListener(type, note, options);
  }
  window.addEventListener("blur", pause, { signal });
  signal.addEventListener("abort", pause);
  note();
}
