import { useState } from "react";
import { api, call, inProject } from "../api/client";
import { refresh } from "../api/queryClient";
import { useProject } from "../projects/project";
import { Choice, Field, FormDialog, type FormValues } from "../ui/Form";
import { EVENT_TEXT, type WebhookEvent } from "./api";

interface Props {
  onCreated: (secret: string) => void;
  onClose: () => void;
}

export function NewWebhook({ onCreated, onClose }: Props) {
  const { id } = useProject();
  const [hasTarget, setHasTarget] = useState(false);
  async function create(values: FormValues): Promise<void> {
    const events = values.all("events") as WebhookEvent[];
    if (!events.length) throw new Error("Tick at least one event.");
    const body = { url: values.text("url"), events, target: Number(values.text("target")) || null };
    const request = { params: inProject(id), body };
    const { secret } = await call(api.POST("/api/v1/projects/{project_id}/webhooks", request));
    await refresh("webhooks");
    onCreated(secret);
  }
  return (
    <FormDialog
      title="New webhook"
      description="Each event is posted as JSON, and tried again for a day if it is not taken."
      verb="Add webhook"
      onSubmit={create}
      onClose={onClose}
    >
      <Field label="Address" name="url" type="url" placeholder="https://" autoFocus required />
      <div className="stack tight" role="group" aria-label="Events">
        {Object.entries(EVENT_TEXT).map(([event, text]) => (
          <Choice
            key={event}
            type="checkbox"
            name="events"
            value={event}
            label={text}
            hint={event}
            defaultChecked={event !== "target.reached"}
            onChange={({ target }) => event === "target.reached" && setHasTarget(target.checked)}
          />
        ))}
      </div>
      {hasTarget && (
        <Field
          label="Target average precision"
          name="target"
          type="number"
          min={0.01}
          max={1}
          step="any"
          defaultValue={0.9}
          hint="As the audit estimates it on the chart. It is told once."
          required
        />
      )}
    </FormDialog>
  );
}
