import { useMutation } from "@tanstack/react-query";
import { useId, type ComponentProps, type ReactNode } from "react";
import { Button, type ButtonProps } from "./Button";
import { Dialog } from "./Dialog";
import { Problem } from "./Notice";

export interface FormValues {
  text(name: string): string;
  all(name: string): string[];
}

interface FormProps {
  /** The submit button's text. */
  verb: string;
  variant?: ButtonProps["variant"];
  onSubmit: (values: FormValues) => Promise<unknown>;
  onCancel?: () => void;
  children?: ReactNode;
}

/** Sends its fields once, and on failure keeps them and shows the server's reason. */
export function Form({ verb, variant = "primary", onSubmit, onCancel, children }: FormProps) {
  const send = useMutation({
    mutationFn: (data: FormData) => {
      const all = (name: string) => data.getAll(name).filter((value) => typeof value === "string");
      return onSubmit({ all, text: (name) => all(name)[0] ?? "" });
    },
    meta: { showsOwnError: true },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(new FormData(event.currentTarget));
      }}
    >
      {children}
      {send.error && <Problem text={send.error.message} />}
      <div className="row form-buttons">
        {onCancel && (
          <Button tip="Close without changing anything" chord="Escape" onClick={onCancel}>
            Cancel
          </Button>
        )}
        <Button type="submit" tip={verb} chord="Enter" variant={variant} busy={send.isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}

type FormDialogProps = FormProps & { title: string; description: string; onClose: () => void };

export function FormDialog({ title, description, onClose, onSubmit, ...form }: FormDialogProps) {
  return (
    <Dialog holdsInput title={title} description={description} onClose={onClose}>
      <Form {...form} onCancel={onClose} onSubmit={(values) => onSubmit(values).then(onClose)} />
    </Dialog>
  );
}

type FieldProps = { label: string; hint?: string } & (
  | ({ multiline?: false } & ComponentProps<"input">)
  | ({ multiline: true } & ComponentProps<"textarea">)
);

export function Field({ label, hint, multiline, ...rest }: FieldProps) {
  const id = useId();
  const Control = (multiline ? "textarea" : "input") as "input";
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <Control
        id={id}
        className="input"
        aria-describedby={hint && `${id}-hint`}
        {...(rest as ComponentProps<"input">)}
      />
      {hint && (
        <p id={`${id}-hint`} className="caption">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Choice(props: { label: string; hint?: string } & ComponentProps<"input">) {
  const { label, hint, ...input } = props;
  return (
    <label className="row">
      <input {...input} />
      <span className="grow breakable">
        {label} {hint && <span className="caption choice-hint">{hint}</span>}
      </span>
    </label>
  );
}

type SelectProps = { label: string; options: Record<string, string> } & ComponentProps<"select">;

/** `options` gives each value's text. */
export function Select({ label, options, ...select }: SelectProps) {
  const id = useId();
  // Keys that look like numbers come first in an object, and the empty choice must.
  const entries = Object.entries(options).sort(([a], [b]) => Number(b === "") - Number(a === ""));
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} className="input" {...select}>
        {entries.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}
