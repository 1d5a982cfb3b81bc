import { CopyButton } from "./CopyButton";
import { Dialog } from "./Dialog";
import { Field } from "./Form";

interface Props {
  label: string;
  secret: string;
  hint: string;
  onClose: () => void;
}

/** Shows a secret that the server gives only once. */
export function SecretDialog({ label, secret, hint, onClose }: Props) {
  const what = `the ${label.toLowerCase()}`;
  return (
    <Dialog
      holdsInput
      title={`Copy ${what} now`}
      description="It will not be shown again."
      onClose={onClose}
    >
      <Field
        label={label}
        value={secret}
        hint={hint}
        readOnly
        autoFocus
        onFocus={(event) => event.target.select()}
      />
      <div className="row form-buttons">
        <CopyButton text={secret} what={what} />
      </div>
    </Dialog>
  );
}
