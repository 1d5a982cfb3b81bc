import type { Person, Task } from "../api/types";
import { Sheet, type Draft } from "./sheet";
import { Shelf } from "./shelf";

/**
 * A person's unfinished work in one project, kept in the browser. One tab holds it at a time:
 * the last to take it. Two tabs therefore never overwrite a draft or count the same time twice.
 */
export class Desk<Content> {
  private readonly tab = Math.random();
  private readonly holders: Shelf<number>;
  private readonly tasks: Shelf<{ label: string | null; sheets: [Task, ...Task[]][] }>;
  private readonly drafts: Shelf<Draft<Content>>;

  constructor(
    person: Person,
    private readonly projectId: number,
    private readonly label: string | null,
  ) {
    this.holders = new Shelf(person, "holder");
    this.tasks = new Shelf(person, "tasks");
    this.drafts = new Shelf(person, "draft");
  }

  get held(): boolean {
    return (this.holders.get(this.projectId) ?? this.tab) === this.tab;
  }

  /** Of what was leased for another choice of label, only a sheet with work on it is kept. */
  take(): Sheet<Content>[] {
    this.holders.set(this.projectId, this.tab);
    const draft = this.drafts.get(this.projectId);
    const kept = this.tasks.get(this.projectId);
    const sheets = kept?.sheets.map((tasks) => new Sheet(tasks, draft)) ?? [];
    return sheets.filter((sheet) => sheet.content || kept?.label === this.label);
  }

  whenTaken(listener: () => void, signal: AbortSignal): void {
    this.holders.watch(() => this.held || listener(), signal);
  }

  saveSheets(sheets: readonly Sheet<Content>[]): void {
    if (!this.held) return;
    this.tasks.set(this.projectId, { label: this.label, sheets: sheets.map((it) => it.tasks) });
    this.saveDraft(sheets[0]);
  }

  saveDraft(sheet?: Sheet<Content>): void {
    if (!this.held) return;
    if (sheet) this.drafts.set(this.projectId, sheet.draft);
    else this.drafts.delete(this.projectId);
  }
}
