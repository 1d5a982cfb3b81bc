import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Task } from "../api/types";
import { pageResult, toggleLabel, toggleSkip } from "./ticks";

const tasksOf = (count: number) => Array.from({ length: count }, (_, id) => ({ id }) as Task);

test("ticked, unticked and skipped frames are three different things", () => {
  const [both, none, unsure] = tasksOf(3) as [Task, Task, Task];
  let ticks = toggleLabel({}, [both, none, unsure], "cat");
  ticks = toggleSkip(toggleLabel(toggleLabel(ticks, [both], "dog"), [none], "cat"), unsure);
  expect(pageResult([both, none, unsure], ticks, 30)).toEqual({
    answers: [
      { task_id: 0, active_ms: 10, objects: [{ label: "cat" }, { label: "dog" }] },
      { task_id: 1, active_ms: 10, objects: [] },
    ],
    skips: [{ task_id: 2, active_ms: 10 }],
  });
});

test("the frames' times add up to the page's", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 12 }), fc.nat(1e7), (count, activeMs) => {
      const { answers } = pageResult(tasksOf(count), {}, activeMs);
      expect(answers.reduce((sum, answer) => sum + answer.active_ms!, 0)).toBe(activeMs);
    }),
  );
});
