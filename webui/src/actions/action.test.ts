import { expect, test } from "vitest";
import { chordOf } from "./action";

const plain = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  ["B", { key: "b", code: "KeyB" }],
  ["B", { key: "B", code: "KeyB" }],
  ["B", { key: "и", code: "KeyB" }],
  ["Ctrl+Z", { key: "z", code: "KeyY", ctrlKey: true }],
  ["Ctrl+Shift+Z", { key: "Z", code: "KeyZ", metaKey: true, shiftKey: true }],
  ["Ctrl+Space", { key: " ", code: "Space", ctrlKey: true }],
  ["1", { key: "&", code: "Digit1" }],
  ["?", { key: "?", code: "Slash", shiftKey: true }],
  ["[", { key: "[", code: "Digit8", ctrlKey: true, altKey: true }],
  ["Ctrl++", { key: "+", code: "NumpadAdd", ctrlKey: true }],
])("%s is read from %o", (chord, event) => {
  expect(chordOf({ ...plain, ...event })).toBe(chord);
});
