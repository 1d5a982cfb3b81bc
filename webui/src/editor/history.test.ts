import * as fc from "fast-check";
import { expect, test } from "vitest";
import { amend, record, redo, startHistory, undo } from "./history";

const step = fc.record({
  kind: fc.constantFrom("insert", "replace", "remove", "amend", "undo", "redo"),
  place: fc.nat(),
});

test("deltas give the same states as keeping a copy of every state", async () => {
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
      let history = startHistory<string>(["seed"]);
      let copies = [["seed"]];
      let now = 0;
      const push = (items: string[]) => (copies = [...copies.slice(0, ++now), items]);

      for (const [count, { kind, place }] of steps.entries()) {
        const items = copies[now]!;
        const index = place % Math.max(1, items.length);
        const [before, after] = [items[index], `item ${count}`];
        const last = history.done.at(-1);
        if (kind === "insert") {
          history = record(history, { index, after });
          push(items.toSpliced(index, 0, after));
        } else if (kind === "replace" && before) {
          history = record(history, { index, before, after });
          push(items.with(index, after));
        } else if (kind === "remove" && before) {
          history = record(history, { index, before });
          push(items.toSpliced(index, 1));
        } else if (kind === "amend" && last?.after) {
          history = amend(history, after);
          copies = [...copies.slice(0, now), items.with(last.index, after)];
        } else if (kind === "undo") {
          history = undo(history);
          now = Math.max(0, now - 1);
        } else if (kind === "redo") {
          history = redo(history);
          now = Math.min(copies.length - 1, now + 1);
        }
        expect(history.items).toEqual(copies[now]);
      }
    }),
  );
});
