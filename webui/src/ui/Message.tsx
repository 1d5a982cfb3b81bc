/** A message from the server, which puts names of fields and commands between backticks. */
export function Message({ text }: { text: string }) {
  return text
    .split(/`([^`]+)`/)
    .map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part));
}
