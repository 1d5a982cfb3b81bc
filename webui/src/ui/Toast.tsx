import { CircleAlert, Info } from "lucide-react";
import { Toast as Radix } from "radix-ui";
import { Message } from "./Message";
import { Store, useStore } from "./store";

type Tone = "info" | "problem";

const latest = new Store<{ serial: number; text: string; tone: Tone }>({
  serial: 0,
  text: "",
  tone: "info",
});

export function toast(text: string, tone: Tone = "info"): void {
  latest.set({ serial: latest.get().serial + 1, text, tone });
}

export function Toasts() {
  const { serial, text, tone } = useStore(latest);
  return (
    <Radix.Provider duration={tone === "problem" ? 8000 : 3500}>
      {serial > 0 && (
        <Radix.Root key={serial} className="callout floating">
          {tone === "problem" ? <CircleAlert className="danger" /> : <Info />}
          <Radix.Description>
            <Message text={text} />
          </Radix.Description>
        </Radix.Root>
      )}
      <Radix.Viewport className="toasts" />
    </Radix.Provider>
  );
}
