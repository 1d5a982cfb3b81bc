import { api, call } from "../api/client";
import type { Person, Task } from "../api/types";
import { isEmpty } from "../masks/mask";
import { Store } from "../ui/store";
import { toast } from "../ui/Toast";
import { Sheet, type Draft } from "../work/sheet";
import { Shelf } from "../work/shelf";
import type { SavedDrawing } from "./drawing";
import { saveObject, type MarkedObject } from "./objects";

/** In sampled frames, each way. */
const REACH = 3;

export type EditorSheet = Sheet<SavedDrawing>;

export interface Shot {
  readonly sheet: EditorSheet;
  /** False for the task that the queue gave, from which tracking began. */
  readonly tracked: boolean;
  readonly ended: boolean;
}

type SavedShot = Omit<Shot, "sheet"> & { task: Task; draft: Draft<SavedDrawing> };

/**
 * A video's frames that masks were carried to. Each is a task like any other, which the person
 * ends while looking at it. They are kept in the browser until then.
 */
export class Strip extends Store<{ shots: Shot[]; shownId: number | null; tracking: boolean }> {
  private readonly shelf: Shelf<SavedShot[]>;

  constructor(
    person: Person,
    private readonly projectId: number,
  ) {
    const shelf = new Shelf<SavedShot[]>(person, "strip");
    const shots = (shelf.get(projectId) ?? []).map(({ task, draft, ...rest }) => ({
      ...rest,
      sheet: new Sheet([task], draft),
    }));
    super({ shots, shownId: null, tracking: false });
    this.shelf = shelf;
  }

  /** The sheets that wait for an answer, in the video's order. `queued` is the queue's first. */
  open(queued?: EditorSheet): EditorSheet[] {
    return this.get().shots.flatMap(({ sheet, tracked, ended }) => {
      if (!tracked) return sheet.id === queued?.id ? queued : [];
      return ended ? [] : sheet;
    });
  }

  shown(queued?: EditorSheet): EditorSheet | undefined {
    const open = this.open(queued);
    return open.find(({ id }) => id === this.get().shownId) ?? open[0] ?? queued;
  }

  save(): void {
    const { shots } = this.get();
    const saved = shots.map(({ sheet, ...rest }) => ({
      ...rest,
      task: sheet.tasks[0],
      draft: sheet.draft,
    }));
    if (shots.length) this.shelf.set(this.projectId, saved);
    else this.shelf.delete(this.projectId);
  }

  async track(from: EditorSheet, marked: readonly MarkedObject[]): Promise<void> {
    const objects = marked.filter(({ mask }) => !isEmpty(mask));
    this.set({ shownId: from.id, tracking: true });
    this.add([{ sheet: from, tracked: false, ended: false }]);
    const before = this.get().shots.length;
    try {
      for (const frames of [REACH, -REACH]) this.add(await carry(from.tasks[0], objects, frames));
      if (this.get().shots.length === before) {
        toast("The frames nearby are already taken, or do not show what is marked.");
      }
    } catch (error) {
      toast((error as Error).message, "problem");
    }
    this.set({ tracking: false });
    this.keep(this.get().shots);
  }

  /** Goes on to the next open frame, or around to the first. */
  end(sheet: EditorSheet): void {
    const { shots } = this.get();
    const place = shots.findIndex((shot) => shot.sheet.id === sheet.id);
    if (place < 0) return;
    this.set({ shownId: shots.slice(place + 1).find(({ ended }) => !ended)?.sheet.id ?? null });
    this.keep(shots.with(place, { ...shots[place]!, sheet, ended: true }));
  }

  /** Gives back the tracked frames that are still open, but for those that were drawn on. */
  drop(): void {
    const task_ids = this.open().flatMap((sheet) => (isDrawnOn(sheet) ? [] : sheet.id));
    // Should this fail, the leases run out by themselves.
    api.POST("/api/v1/tasks/release", { body: { task_ids } }).catch(() => null);
    this.keep(this.get().shots.filter(({ sheet }) => !task_ids.includes(sheet.id)));
    if (this.open().length) toast("The frames that you drew on stay, until you submit them.");
  }

  private add(fresh: Shot[]): void {
    const known = new Set(this.get().shots.map(({ sheet }) => sheet.id));
    const time = ({ sheet }: Shot) => sheet.tasks[0].frame.time_s ?? 0;
    const shots = [...this.get().shots, ...fresh.filter(({ sheet }) => !known.has(sheet.id))];
    this.keep(shots.sort((a, b) => time(a) - time(b)));
  }

  private keep(shots: Shot[]): void {
    const goesOn = this.get().tracking || shots.some(({ tracked, ended }) => tracked && !ended);
    this.set({ shots: goesOn ? shots : [] });
    this.save();
  }
}

function isDrawnOn({ content }: EditorSheet): boolean {
  return Boolean(content && (content.outline ?? content.objects.some((it) => !it.asTracked)));
}

/** Tracks the objects one way, and leases the frames that still show any of them. */
async function carry(from: Task, objects: MarkedObject[], frames: number): Promise<Shot[]> {
  const saved = objects.map(saveObject);
  const tracked = await call(
    api.POST("/api/v1/frames/{frame_id}/track", {
      params: { path: { frame_id: from.frame.id } },
      body: { masks: saved.map(({ mask }) => mask), frames },
    }),
  );
  const found = new Map(tracked.items.map(({ frame_id, masks }) => [frame_id, masks]));
  const frame_ids = [...found].flatMap(([id, masks]) => (masks.some(Boolean) ? id : []));
  const leased = await call(
    api.POST("/api/v1/tasks/{task_id}/neighbours", {
      params: { path: { task_id: from.id } },
      body: { frame_ids, labels: [...new Set(saved.map(({ label }) => label))] },
    }),
  );
  return leased.items.map((task) => {
    const carried = saved.flatMap(({ label, importance, description }, index) => {
      const mask = found.get(task.frame.id)?.[index];
      if (!mask || !task.labels.includes(label)) return [];
      return { label, importance, description, mask, origin: "tracked" as const, asTracked: true };
    });
    const sheet: EditorSheet = new Sheet([task]);
    sheet.content = { objects: carried, selected: 0, label: task.labels[0]!, outline: null };
    return { sheet, tracked: true, ended: false };
  });
}
