import { api, call, inProject, isPassing } from "../api/client";
import type { Completion, Person, Task } from "../api/types";
import { Store } from "../ui/store";
import { toast } from "../ui/Toast";
import { Desk } from "./desk";
import type { Outbox, Submission } from "./outbox";
import { Sheet, taskIds } from "./sheet";

/** The sheet on screen and the next. More would be chosen by models that are soon out of date. */
const SHEETS_HELD = 2;
const TICK_MS = 1000;
const POLL_MS = 2000;
const LONGEST_RENEWAL_MS = 60_000;

export interface QueueOptions {
  projectId: number;
  /** The one label to ask about, or null for all. */
  label: string | null;
  leaseS: number;
  sheetSize: number;
  /** How long to put off the next sheet, so that it is chosen knowing the last one's answers. */
  preloadDelayMs: number;
  /** A reviewer's one task. Nothing else is leased beside it. */
  errand?: Task;
}

/** Why there is no sheet to show. */
export interface Halt {
  kind: "wait" | "done" | "outage" | "error" | "elsewhere";
  message: string;
  completion?: Completion | null;
}

interface QueueState<Content> {
  sheets: Sheet<Content>[];
  halt: Halt | null;
  /** The last submission from this page, with the tasks that it answered. */
  finished: { id: number; answered: Task[] } | null;
}

/** Leases tasks ahead of the person, keeps the leases while they work, and saves their draft. */
export class Queue<Content> extends Store<QueueState<Content>> {
  private readonly desk: Desk<Content>;
  private signal = AbortSignal.abort();
  private leasing = false;
  private leaseTimer?: number;
  private renewedAt = -Infinity;
  private lastActiveMs = 0;

  constructor(
    person: Person,
    private readonly outbox: Outbox,
    private readonly options: QueueOptions,
  ) {
    super({ sheets: [], halt: null, finished: null });
    this.desk = new Desk(person, options.projectId, options.label);
  }

  start(signal: AbortSignal): void {
    this.signal = signal;
    const ticker = setInterval(() => this.tick(), TICK_MS);
    // Our own unsent answers may be all that the server is waiting for.
    const stopWatching = this.outbox.subscribe(() => {
      if (this.get().sheets.length === 0 && this.outbox.waiting.length === 0) void this.lease();
    });
    const saveDraft = () => this.desk.saveDraft(this.get().sheets[0]);
    document.addEventListener("visibilitychange", saveDraft, { signal });
    window.addEventListener("pagehide", saveDraft, { signal });
    this.desk.whenTaken(() => {
      this.set({ sheets: [], halt: { kind: "elsewhere", message: "" } });
    }, signal);
    signal.addEventListener("abort", () => {
      clearInterval(ticker);
      stopWatching();
      this.leave();
    });
    this.takeOver();
  }

  takeOver(): void {
    this.set({ sheets: this.desk.take(), halt: null });
    if (this.options.errand) this.putFirst(this.options.errand);
    void this.renew();
    void this.lease();
  }

  /** Shows a task now, or next if there is work on the sheet that is on screen. */
  putFirst(task: Task): void {
    const { sheets } = this.get();
    if (sheets[0]?.id === task.id) return;
    const others = sheets.filter(({ id }) => id !== task.id);
    const isBusy = Boolean(sheets[0]?.content);
    this.setSheets(others.toSpliced(isBusy ? 1 : 0, 0, new Sheet([task])));
    if (isBusy) toast(`${task.frame.name} comes next, once you finish what you began.`);
  }

  saveContent(sheet: Sheet<Content>, content: Content | null): void {
    sheet.content = content;
    if (sheet === this.get().sheets[0]) this.desk.saveDraft(sheet);
  }

  /** Hands the sheet to the outbox and shows the next, without waiting for the server. */
  finish(sheet: Sheet<Content>, result: Pick<Submission, "answers" | "skips">): void {
    if (sheet !== this.get().sheets[0] || !this.desk.held) return;
    const [first, ...others] = sheet.tasks;
    const title = first.frame.name + (others.length ? ` and ${others.length} more` : "");
    this.outbox.add({ id: sheet.id, title, ...result });
    const sheets = this.get().sheets.slice(1);
    this.setSheets(sheets);
    const answered = sheet.tasks.filter(({ id }) => result.answers.some((it) => it.task_id === id));
    this.set({ finished: { id: sheet.id, answered } });
    this.leaseIn(sheets.length ? this.options.preloadDelayMs : 0);
  }

  async lease(): Promise<void> {
    const { projectId, label, sheetSize, errand } = this.options;
    const size = (SHEETS_HELD - this.get().sheets.length) * sheetSize;
    if (errand || this.leasing || size <= 0 || this.signal.aborted || !this.desk.held) return;
    this.leasing = true;
    let halt: Halt | null = null;
    try {
      const request = { params: inProject(projectId), body: { size, label } };
      const batch = await call(api.POST("/api/v1/projects/{project_id}/batches", request));
      const { status, message, completion } = batch;
      if (status !== "ready") halt = { kind: status, message: message ?? "", completion };
      this.receive(batch.tasks);
    } catch (error) {
      halt = { kind: isPassing(error) ? "outage" : "error", message: (error as Error).message };
    }
    this.leasing = false;
    if (!this.desk.held) return;
    const idle = this.get().sheets.length === 0;
    this.set({ halt: idle ? halt : null });
    if (!halt) this.leaseIn(this.options.preloadDelayMs);
    else if (idle) this.leaseIn(POLL_MS);
  }

  private leaseIn(delayMs: number): void {
    clearTimeout(this.leaseTimer);
    this.leaseTimer = window.setTimeout(() => {
      // A hidden tab would take frames that nobody is there to label.
      if (document.hidden && !this.signal.aborted) this.leaseIn(POLL_MS);
      else void this.lease();
    }, delayMs);
  }

  private receive(batch: Task[]): void {
    // An answer that was sent back is shown alone, under its comment.
    const sheets = batch.filter((task) => task.comment).map((task) => new Sheet<Content>([task]));
    const tasks = batch.filter((task) => !task.comment);
    for (let at = 0; at < tasks.length; at += this.options.sheetSize) {
      sheets.push(new Sheet([tasks[at]!, ...tasks.slice(at + 1, at + this.options.sheetSize)]));
    }
    if (this.signal.aborted || !this.desk.held) release(sheets);
    else this.setSheets([...this.get().sheets, ...sheets]);
  }

  private setSheets(sheets: Sheet<Content>[]): void {
    this.desk.saveSheets(sheets);
    this.set({ sheets });
  }

  /** Only work renews a lease, so the frames of someone who has walked away return to the pool. */
  private tick(): void {
    const [sheet] = this.get().sheets;
    if (!sheet || sheet.activeMs === this.lastActiveMs) return;
    this.lastActiveMs = sheet.activeMs;
    this.desk.saveDraft(sheet);
    const everyMs = Math.min(LONGEST_RENEWAL_MS, (this.options.leaseS * 1000) / 3);
    if (performance.now() - this.renewedAt > everyMs) void this.renew();
  }

  /** Drops the sheets that have gone to someone else, unless there is work on them. */
  private async renew(): Promise<void> {
    this.renewedAt = performance.now();
    const body = { task_ids: taskIds(this.get().sheets) };
    if (body.task_ids.length === 0) return;
    // A failure needs no handling: late answers are accepted, and the next renewal may succeed.
    const leases = await call(api.POST("/api/v1/tasks/renew", { body })).catch(() => null);
    const ended = new Set(
      leases?.items.filter(({ state }) => state !== "open").map(({ id }) => id),
    );
    const { sheets } = this.get();
    const lost = sheets.filter(
      (it) => !it.content && !it.reopened && it.tasks.some(({ id }) => ended.has(id)),
    );
    if (lost.length === 0 || this.signal.aborted) return;
    release(lost);
    this.setSheets(sheets.filter((sheet) => !lost.includes(sheet)));
    this.leaseIn(0);
  }

  /** Frees the untouched frames for others. The one on screen is asked for again on return. */
  private leave(): void {
    if (!this.desk.held) return;
    const { sheets } = this.get();
    release(sheets.filter((sheet) => !sheet.content));
    this.setSheets(sheets.filter((sheet) => sheet.content ?? !sheet.tasks[0].objects).slice(0, 1));
  }
}

function release(sheets: readonly Sheet<unknown>[]): void {
  if (sheets.length === 0) return;
  // Should this fail, the leases run out by themselves.
  api.POST("/api/v1/tasks/release", { body: { task_ids: taskIds(sheets) } }).catch(() => null);
}
