import type { Task } from "../api/types";
import type { ImagePoint } from "../geometry/points";
import { polygon, type Ring, type Shape } from "../geometry/shapes";
import { covers, emptyMask, isEmpty, paint } from "../masks/mask";
import type { Mask, PaintMode } from "../masks/mask";
import type { Rle } from "../masks/rle";
import { Store } from "../ui/store";
import { amend, record, redo, rewrite, startHistory, undo } from "./history";
import type { Delta, History } from "./history";
import { fromAnswer, newObject, reshaped, restoreObject, saveObject } from "./objects";
import type { MarkedObject, Prompt, SavedObject } from "./objects";
import { Seed } from "./seed";

export interface Outline {
  readonly corners: readonly ImagePoint[];
  readonly mode: PaintMode;
}

interface DrawingState {
  history: History<MarkedObject>;
  /** The object that the tools change. With none, the next stroke starts a new one. */
  selected: number | null;
  /** The label that a new object gets. */
  label: string;
  /** A polygon that is not closed yet. */
  outline: Outline | null;
}

export type SavedDrawing = Omit<DrawingState, "history"> & { objects: SavedObject[] };

/** The objects on one task's frame, and every way to change them. */
export class Drawing extends Store<DrawingState> {
  /** The mask under a moving brush. It is apart from the rest so that only the canvas redraws. */
  readonly stroke = new Store<{ mask: Mask | null; rings?: readonly Ring[] }>({ mask: null });
  private readonly seed: Seed;
  private readonly restored: boolean;
  private lastTyping?: Delta<MarkedObject>;

  constructor(
    readonly task: Task,
    saved: SavedDrawing | null,
    lastLabel: string,
  ) {
    const label = task.labels.includes(lastLabel) ? lastLabel : task.labels[0]!;
    const seed = new Seed(task.seed_mask);
    const seeded = seed.best ? [newObject(task.seed_label ?? label, seed.best)] : [];
    const first = task.objects ? fromAnswer(task.objects, task.frame) : seeded;
    const { objects, ...rest } = saved ?? { label, selected: first[0] ? 0 : null, outline: null };
    super({ ...rest, history: startHistory(objects?.map(restoreObject) ?? first) });
    this.seed = seed;
    this.restored = saved !== null;
  }

  get objects(): readonly MarkedObject[] {
    return this.get().history.items;
  }

  get current(): MarkedObject | undefined {
    return this.objects[this.get().selected ?? -1];
  }

  isSeed(mask: Mask): boolean {
    return this.seed.is(mask);
  }

  /** Whether every object is a seed or a tracked mask, as the model offered it. */
  get holdsOnlyOffers(): boolean {
    return this.objects.every(
      ({ mask, asTracked, awaits }) => !awaits && (this.isSeed(mask) || asTracked),
    );
  }

  /** Takes a crisper seed, unless the person has begun on the first. */
  improveSeed(rle: Rle): void {
    if (!this.seed.improve(rle, performance.now()) || this.stroke.get().mask) return;
    const { history, outline } = this.get();
    const [only] = history.items;
    if (
      history.done.length ||
      outline ||
      this.restored ||
      this.task.objects ||
      !only ||
      !this.isSeed(only.mask)
    )
      return;
    this.set({ history: startHistory([{ ...only, mask: this.seed.best! }]) });
  }

  asSeenAt(time: number, objects: readonly MarkedObject[]): MarkedObject[] {
    return objects.map((object) => ({ ...object, mask: this.seed.asSeenAt(time, object.mask) }));
  }

  /** Null while there is nothing to lose. */
  save(): SavedDrawing | null {
    const { history, ...rest } = this.get();
    if (!this.restored && history.done.length === 0 && !rest.outline) return null;
    return { ...rest, objects: history.items.map(saveObject) };
  }

  select(selected: number | null): void {
    this.set({ selected });
  }

  /** Picks the object at a point. Where several overlap, each call picks the next. */
  selectAt({ x, y }: ImagePoint): void {
    const hits = this.objects.flatMap(({ mask }, index) => (covers(mask, x, y) ? [index] : []));
    this.select(hits.find((index) => index > (this.get().selected ?? -1)) ?? hits[0] ?? null);
  }

  paint(shape: Shape, mode: PaintMode): void {
    const mask = this.stroke.get().mask ?? this.current?.mask ?? emptyMask(this.task.frame);
    this.stroke.set({ mask: paint(mask, shape, mode) });
  }

  /** As `paint`, but the rings become the whole mask. */
  fill(rings: readonly Ring[]): void {
    const mask = paint(emptyMask(this.task.frame), polygon(...rings), "include");
    this.stroke.set({ mask, rings });
  }

  /** Makes what was painted one step of undo. An object erased to nothing is removed. */
  finishStroke(): void {
    const { mask, rings } = this.stroke.get();
    if (!mask) return;
    this.stroke.set({ mask: null, rings: undefined });
    if (isEmpty(mask)) this.remove();
    else if (mask !== this.current?.mask) this.reshape({ mask, rings });
  }

  /** Gives the selected object another mask, or starts a new object with it. */
  reshape(shape: Partial<MarkedObject> & { mask: Mask }): void {
    const { selected, label } = this.get();
    const before = this.current;
    const after = reshaped(before ?? newObject(label, shape.mask), shape);
    this.commit({ index: before ? selected! : this.objects.length, before, after });
  }

  /** Puts the server's reply into whatever still has that prompt. */
  settle(prompt: Prompt, reply: Partial<MarkedObject>): void {
    const change = (it: MarkedObject) => (it.prompt === prompt ? { ...it, ...reply } : it);
    this.set({ history: rewrite(this.get().history, change) });
  }

  /** Forgets a click that got no mask, unless more has been done since. */
  takeBack(prompt: Prompt): void {
    const { history } = this.get();
    const step = history.done.at(-1);
    if (step?.after?.prompt !== prompt || step.before?.prompt === prompt) return;
    this.set({
      history: { ...undo(history), undone: [] },
      selected: step.before ? step.index : null,
    });
  }

  /** Goes back to an earlier state, as if nothing had been pressed since. */
  revert(state: DrawingState): void {
    this.stroke.set({ mask: null, rings: undefined });
    this.set(state);
  }

  moveCorner(index: number, corner: ImagePoint): void {
    const { outline } = this.get();
    if (outline)
      this.set({ outline: { ...outline, corners: outline.corners.with(index, corner) } });
  }

  addCorner(corner: ImagePoint, mode: PaintMode): void {
    const outline = this.get().outline ?? { corners: [], mode };
    this.set({ outline: { ...outline, corners: [...outline.corners, corner] } });
  }

  closeOutline(): void {
    const { outline } = this.get();
    if (!outline || outline.corners.length < 3) return;
    if (!this.current && outline.mode === "include") this.fill([outline.corners]);
    else this.paint(polygon(outline.corners), outline.mode);
    this.finishStroke();
    this.set({ outline: null });
  }

  change(fields: Partial<MarkedObject>): void {
    const [index, before] = [this.get().selected, this.current];
    if (index !== null && before) this.commit({ index, before, after: { ...before, ...fields } });
  }

  setLabel(label: string): void {
    this.set({ label });
    if (this.current?.label !== label) this.change({ label });
  }

  describe(description: string): void {
    const { history, selected } = this.get();
    const last = history.done.at(-1);
    if (this.current && last === this.lastTyping && last?.index === selected) {
      this.set({ history: amend(history, { ...this.current, description }) });
    } else this.change({ description });
    this.lastTyping = this.get().history.done.at(-1);
  }

  remove(index = this.get().selected): void {
    const before = this.objects[index ?? -1];
    if (index !== null && before) this.commit({ index, before });
  }

  get canRestoreSeed(): boolean {
    return this.seed.best !== undefined && !this.objects.some(({ mask }) => this.isSeed(mask));
  }

  /** Undo does not reach back past a reload; this does. */
  restoreSeed(): void {
    if (this.seed.best) this.reshape({ mask: this.seed.best });
  }

  undo(): void {
    const { history, outline } = this.get();
    const step = history.done.at(-1);
    if (outline) {
      const corners = outline.corners.slice(0, -1);
      this.set({ outline: corners.length ? { ...outline, corners } : null });
    } else if (step) {
      this.set({ history: undo(history), selected: step.before ? step.index : null });
    }
  }

  redo(): void {
    const { history } = this.get();
    const step = history.undone.at(-1);
    if (step) this.set({ history: redo(history), selected: step.after ? step.index : null });
  }

  private commit(step: Delta<MarkedObject>): void {
    const history = record(this.get().history, step);
    this.set({ history, selected: step.after ? step.index : null });
  }
}
