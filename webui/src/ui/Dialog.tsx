import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description: string;
  wide?: boolean;
  /** A stray click beside it must then not close it. */
  holdsInput?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** The close button comes first, where Enter would throw the form away. */
function focusFirstField(event: Event): void {
  const field = (event.currentTarget as Element).querySelector<HTMLElement>(
    "input, select, textarea",
  );
  if (!field) return;
  event.preventDefault();
  field.focus();
}

/** Open for as long as it is mounted. */
export function Dialog(props: Props) {
  const { title, description, wide, holdsInput, onClose, children } = props;
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-ground">
          <Radix.Content
            className={wide ? "card dialog wide" : "card dialog"}
            onInteractOutside={(event) => holdsInput && event.preventDefault()}
            onOpenAutoFocus={holdsInput ? focusFirstField : undefined}
          >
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
