import type { AnswerObject } from "../api/types";
import { imagePoint, type Size } from "../geometry/points";
import { polygon, type Ring } from "../geometry/shapes";
import { emptyMask, paint, type Mask } from "../masks/mask";
import { decodeRle, encodeRle, type Rle } from "../masks/rle";

/** The clicks that have shaped a mask since any other tool touched it. */
export interface Prompt {
  /** The mask before the first of them. */
  readonly mask: Rle | null;
  readonly points: { x: number; y: number; include: boolean }[];
  /** [x, y, width, height] */
  readonly box: number[] | null;
}

export interface MarkedObject {
  readonly label: string;
  readonly mask: Mask;
  readonly importance: number | null;
  readonly description: string;
  /** The server tells an unchanged seed by itself. */
  readonly origin?: AnswerObject["origin"];
  /** Its mask is still the one that tracking gave. */
  readonly asTracked?: boolean;
  readonly prompt?: Prompt;
  /** Which reply to the prompt the mask still lacks. */
  readonly awaits?: "quick" | "final";
  /** The corners that the mask was filled from, if it was. */
  readonly rings?: readonly Ring[];
  /** Its place in an earlier answer, which goes back as it came unless the mask is changed. */
  readonly given?: Pick<AnswerObject, "mask" | "box">;
}

export type SavedObject = Omit<MarkedObject, "mask"> & { mask: Rle };

export const IMPORTANCE_NAMES = ["Incidental", "Minor", "Major", "Essential"];

export function newObject(label: string, mask: Mask): MarkedObject {
  return { label, mask, importance: null, description: "" };
}

/** With another mask, and so without the clicks or corners that made the old one. */
export function reshaped(object: MarkedObject, shape: Partial<MarkedObject>): MarkedObject {
  const { label, mask, importance, description } = object;
  // Mended or not, a tracked frame is nearly a copy of its neighbour, and trains as one.
  const origin = object.origin === "tracked" ? "tracked" : shape.prompt ? "clicked" : "drawn";
  return { label, mask, importance, description, origin, ...shape };
}

export function saveObject(object: MarkedObject): SavedObject {
  return { ...object, mask: encodeRle(object.mask) };
}

export function restoreObject(saved: SavedObject): MarkedObject {
  return { ...saved, mask: decodeRle(saved.mask) };
}

/** An earlier answer's objects. A box is shown as a mask. */
export function fromAnswer(objects: readonly AnswerObject[], frame: Size): MarkedObject[] {
  return objects.map(({ label, mask, box, importance = null, description, origin }) => ({
    ...{ label, importance, origin, description: description ?? "", given: { mask, box } },
    mask: mask ? decodeRle(mask) : boxMask(box ?? [], frame),
  }));
}

function boxMask([x = 0, y = 0, width = 0, height = 0]: number[], frame: Size): Mask {
  const corners = [imagePoint(x, y), imagePoint(x + width, y), imagePoint(x + width, y + height)];
  return paint(emptyMask(frame), polygon([...corners, imagePoint(x, y + height)]), "include");
}

export function toAnswer(objects: readonly MarkedObject[]): AnswerObject[] {
  return objects.map(({ label, mask, importance, description, origin = "drawn", given }) => ({
    ...{ label, importance, origin, description: description.trim() || null },
    ...(given ?? { mask: encodeRle(mask) }),
  }));
}
