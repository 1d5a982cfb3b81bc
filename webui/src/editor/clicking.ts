import { api, call, isPassing } from "../api/client";
import type { ImagePoint } from "../geometry/points";
import { covers, emptyMask, isEmpty, type Mask } from "../masks/mask";
import { decodeRle, encodeRle } from "../masks/rle";
import { Store } from "../ui/store";
import { toast } from "../ui/Toast";
import type { Drawing } from "./drawing";
import type { Prompt } from "./objects";

/** A pointer that rests this long gets a preview. */
const REST_MS = 70;
/** A reload also fails a request, and must not make the draft forget the click. */
const RETRY_MS = 1500;
const TIMEOUT_MS = { quick: 10_000, final: 120_000 };

/**
 * Sends a drawing's clicks to the server. A click is recorded at once, as a step of undo; its mask
 * follows in two replies, a quick one and then the best.
 */
export class Clicking extends Store<{ preview: Mask | null }> {
  private readonly asking = new Set<"quick" | "final" | "preview">();
  private pointed: ImagePoint | null = null;
  private restTimer?: number;

  constructor(private readonly drawing: Drawing) {
    super({ preview: null });
  }

  start(signal: AbortSignal): void {
    const catchUp = () => {
      this.hover(null);
      void this.fetch("quick");
      void this.fetch("final");
    };
    const stop = this.drawing.subscribe(catchUp);
    signal.addEventListener("abort", () => (stop(), this.hover(null)));
    catchUp();
  }

  click(at: ImagePoint, include: boolean): void {
    const { drawing } = this;
    if (!this.isOnFrame(at)) return;
    if (!include && !drawing.current) drawing.selectAt(at);
    if (include || drawing.current) this.record(this.withClick(at, include));
  }

  /** A box starts the selected object afresh. */
  box(one: ImagePoint, other: ImagePoint): void {
    const { width, height } = this.drawing.task.frame;
    const [x, y] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
    const [right, bottom] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
    if (Math.min(right, width) <= Math.max(x, 0) || Math.min(bottom, height) <= Math.max(y, 0))
      return;
    this.record({ mask: null, points: [], box: [x, y, right - x, bottom - y] });
  }

  /** Shows what a click would give, once the pointer rests outside the selected object. */
  hover(at: ImagePoint | null): void {
    const mask = this.drawing.current?.mask;
    this.pointed = at && this.isOnFrame(at) && !(mask && covers(mask, at.x, at.y)) ? at : null;
    clearTimeout(this.restTimer);
    if (this.pointed) this.restTimer = window.setTimeout(() => void this.preview(), REST_MS);
    else if (this.get().preview) this.set({ preview: null });
  }

  private isOnFrame({ x, y }: ImagePoint): boolean {
    const { width, height } = this.drawing.task.frame;
    return x >= 0 && y >= 0 && x < width && y < height;
  }

  private withClick({ x, y }: ImagePoint, include: boolean): Prompt {
    const { prompt, mask } = this.drawing.current ?? {};
    const before = prompt ?? {
      mask: mask && !isEmpty(mask) ? encodeRle(mask) : null,
      points: [],
      box: null,
    };
    return { ...before, points: [...before.points, { x, y, include }] };
  }

  private record(prompt: Prompt): void {
    const mask = this.drawing.current?.mask ?? emptyMask(this.drawing.task.frame);
    this.drawing.reshape({ mask, prompt, awaits: "quick" });
  }

  private ask(prompt: Prompt, kind: "quick" | "final") {
    const request = {
      params: { path: { frame_id: this.drawing.task.frame.id } },
      body: { ...prompt, quick: kind === "quick" },
      signal: AbortSignal.timeout(TIMEOUT_MS[kind]),
    };
    return call(api.POST("/api/v1/frames/{frame_id}/segment", request));
  }

  /** One request of each kind at a time, so clicks that are overtaken cost the server nothing. */
  private async fetch(kind: "quick" | "final"): Promise<void> {
    const prompt = this.drawing.objects.find(({ awaits }) => awaits === kind)?.prompt;
    if (!prompt || this.asking.has(kind)) return;
    this.asking.add(kind);
    const again = async (error: Error) => {
      if (!isPassing(error)) throw error;
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      return this.ask(prompt, kind);
    };
    const reply = await this.ask(prompt, kind)
      .catch(again)
      .catch((error: Error) => error);
    this.asking.delete(kind);
    if (reply instanceof Error) {
      const outcome = kind === "quick" ? "The click changed nothing." : "The mask stays rough.";
      toast(`${outcome} ${reply.message}`, "problem");
      if (kind === "quick") this.drawing.takeBack(prompt);
      this.drawing.settle(prompt, { awaits: undefined });
    } else {
      const awaits = reply.final || kind === "final" ? undefined : "final";
      this.drawing.settle(prompt, { mask: decodeRle(reply.mask), awaits });
    }
  }

  private async preview(): Promise<void> {
    const at = this.pointed;
    if (!at || this.asking.has("preview") || this.asking.has("quick")) return;
    this.asking.add("preview");
    const reply = await this.ask(this.withClick(at, true), "quick").catch(() => null);
    this.asking.delete("preview");
    if (at !== this.pointed) this.hover(this.pointed);
    else this.set({ preview: reply && !reply.rough ? decodeRle(reply.mask) : null });
  }
}
