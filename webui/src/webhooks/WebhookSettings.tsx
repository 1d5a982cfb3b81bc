import { useMutation, useQuery } from "@tanstack/react-query";
import { History, Plus, Send, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, call, inProject } from "../api/client";
import { refresh } from "../api/queryClient";
import { useProject } from "../projects/project";
import { Button } from "../ui/Button";
import { DialogButton } from "../ui/DialogButton";
import { Loaded } from "../ui/Notice";
import { SecretDialog } from "../ui/SecretDialog";
import { Card } from "../ui/Section";
import { EVENT_TEXT, REFRESH_MS, type Webhook } from "./api";
import { Deliveries, DeliveryBadge } from "./Deliveries";
import { NewWebhook } from "./NewWebhook";

export function WebhookSettings() {
  const { id } = useProject();
  const webhooks = useQuery({
    queryKey: ["webhooks", id],
    queryFn: () =>
      call(api.GET("/api/v1/projects/{project_id}/webhooks", { params: inProject(id) })),
    refetchInterval: ({ state }) => (state.data?.items.length ? REFRESH_MS : false),
  });
  const [adding, setAdding] = useState(false);
  const [secret, setSecret] = useState<string>();
  return (
    <Card
      title="Webhooks"
      text="Signed requests that tell your own systems what happens here."
      tools={
        <Button tip="Add an address to notify" icon={Plus} onClick={() => setAdding(true)}>
          New webhook
        </Button>
      }
    >
      <Loaded query={webhooks}>
        {({ items }) =>
          items.length ? (
            <ul className="list">
              {items.map((webhook) => (
                <Row key={webhook.id} webhook={webhook} />
              ))}
            </ul>
          ) : (
            <p className="caption">
              None yet. Add one to hear of a new model, a finished import, or a reached budget or
              target.
            </p>
          )
        }
      </Loaded>
      {adding && <NewWebhook onCreated={setSecret} onClose={() => setAdding(false)} />}
      {secret && (
        <SecretDialog
          label="Secret"
          hint="Check each request with nearplane.client.verify_webhook, or any Standard Webhooks library."
          secret={secret}
          onClose={() => setSecret(undefined)}
        />
      )}
    </Card>
  );
}

function Row({ webhook }: { webhook: Webhook }) {
  const { url, events, target, last_delivery } = webhook;
  const params = { path: { webhook_id: webhook.id } };
  const [showing, setShowing] = useState(false);
  const ping = useMutation({
    mutationFn: () => call(api.POST("/api/v1/webhooks/{webhook_id}/ping", { params })),
    onSuccess: () => refresh("webhooks"),
  });
  async function remove(): Promise<void> {
    await call(api.DELETE("/api/v1/webhooks/{webhook_id}", { params }));
    await refresh("webhooks");
  }
  const wanted = events.map(
    (event) => EVENT_TEXT[event] + (event === "target.reached" ? ` of ${String(target)}` : ""),
  );
  return (
    <li>
      <div className="grow">
        <p className="clip" title={url}>
          <strong>{url}</strong>
        </p>
        <p className="caption">{wanted.join(" · ")}</p>
      </div>
      {last_delivery && <DeliveryBadge delivery={last_delivery} />}
      <Button
        tip="Send a test event"
        icon={Send}
        variant="quiet"
        busy={ping.isPending}
        onClick={() => ping.mutate()}
      />
      <Button tip="Deliveries" icon={History} variant="quiet" onClick={() => setShowing(true)} />
      <DialogButton
        button={{ tip: "Remove the webhook", icon: Trash2, variant: "quiet" }}
        title="Remove this webhook?"
        description="It gets nothing more, not even the events that are waiting for a retry."
        verb="Remove webhook"
        variant="destructive"
        onSubmit={remove}
      />
      {showing && <Deliveries webhook={webhook} onClose={() => setShowing(false)} />}
    </li>
  );
}
