import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ActiveClock, IDLE_MS } from "./clock";

const SECOND = 1000;

test("10 s, a reload, 10 s and a hidden hour make 20 s", () => {
  const before = new ActiveClock();
  before.input(0);
  const after = new ActiveClock(before.read(10 * SECOND));
  after.input(0);
  after.pause(10 * SECOND);
  after.input(3610 * SECOND);
  expect(after.read(3610 * SECOND)).toBe(20 * SECOND);
});

test("a second counts if and only if a recent input came after the last pause", async () => {
  const event = fc.tuple(fc.constantFrom("input" as const, "pause" as const), fc.nat(40));
  await fc.assert(
    fc.property(fc.array(event), (events) => {
      const clock = new ActiveClock();
      let now = 0;
      let counted = 0;
      for (const [kind, seconds] of events) {
        clock[kind](now);
        for (let second = 1; second <= seconds; second++) {
          now += SECOND;
          if (kind === "input" && second * SECOND <= IDLE_MS) counted += SECOND;
          expect(clock.read(now)).toBe(counted);
        }
      }
    }),
  );
});
