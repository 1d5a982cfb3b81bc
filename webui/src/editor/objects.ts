import type { AnswerObject, Task } from "../api/types";
import { sameMask, type Mask } from "../masks/mask";
import { decodeRle, encodeRle, type Rle } from "../masks/rle";

export interface MarkedObject {
  readonly label: string;
  readonly mask: Mask;
  readonly importance: number | null;
  readonly description: string;
}

export type SavedObject = Omit<MarkedObject, "mask"> & { mask: Rle };

export const IMPORTANCE_NAMES = ["Incidental", "Minor", "Major", "Essential"];

export function newObject(label: string, mask: Mask): MarkedObject {
  return { label, mask, importance: null, description: "" };
}

export function saveObject(object: MarkedObject): SavedObject {
  return { ...object, mask: encodeRle(object.mask) };
}

export function restoreObject(saved: SavedObject): MarkedObject {
  return { ...saved, mask: decodeRle(saved.mask) };
}

/** A mask with the seed's very pixels goes back as the seed's very text. */
export function answerObjects(task: Task, objects: readonly MarkedObject[]): AnswerObject[] {
  const seed = task.seed_mask;
  return objects.map(({ label, mask, importance, description }) => ({
    label,
    importance,
    description: description.trim() || null,
    ...(seed && sameMask(mask, decodeRle(seed))
      ? { mask: seed, origin: "seed" }
      : { mask: encodeRle(mask), origin: "drawn" }),
  }));
}
