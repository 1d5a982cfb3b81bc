import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is mounted. */
export function Dialog({ title, description, wide, onClose, children }: Props) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-ground">
          <Radix.Content className={wide ? "card dialog wide" : "card dialog"}>
            <header className="heading">
              <div>
                <Radix.Title>{title}</Radix.Title>
                <Radix.Description className="soft">{description}</Radix.Description>
              </div>
              <Radix.Close
                className="button quiet icon-only"
                aria-label="Close"
                title="Close (Esc)"
              >
                <X />
              </Radix.Close>
            </header>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
