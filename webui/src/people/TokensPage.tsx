import { useQuery } from "@tanstack/react-query";
import { BookOpen, KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { allPages, api, call } from "../api/client";
import { refresh } from "../api/queryClient";
import type { Token } from "../api/types";
import { useSignedIn } from "../session/signedIn";
import { Button, LinkButton } from "../ui/Button";
import { Field, FormDialog, type FormValues } from "../ui/Form";
import { formatDate } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { SecretDialog } from "../ui/SecretDialog";
import { Page } from "../ui/Section";
import { usersQuery } from "./users";

export function TokensPage() {
  const { person } = useSignedIn();
  const users = useQuery(usersQuery).data ?? [];
  const tokens = useQuery({
    queryKey: ["tokens"],
    queryFn: () =>
      allPages((cursor) => api.GET("/api/v1/tokens", { params: { query: { cursor } } })),
  });
  const [creating, setCreating] = useState(false);
  const [secret, setSecret] = useState<string>();

  async function create(values: FormValues): Promise<void> {
    const body = { name: values.text("name"), user_id: Number(values.text("user")) || null };
    const { token } = await call(api.POST("/api/v1/tokens", { body }));
    await refresh("tokens");
    setSecret(token);
  }

  const tools = (
    <>
      <LinkButton to="/docs" target="_blank" reloadDocument tip="Every call" icon={BookOpen}>
        API reference
      </LinkButton>
      <Button tip="Make a token" icon={Plus} variant="primary" onClick={() => setCreating(true)}>
        New token
      </Button>
    </>
  );
  return (
    <Page narrow title="API tokens" text="For scripts that use the REST API." tools={tools}>
      <div className="card rows">
        <Loaded query={tokens}>
          {(items) =>
            items.length ? (
              <ul className="list">
                {items.map((token) => (
                  <Row key={token.id} token={token} />
                ))}
              </ul>
            ) : (
              <Notice
                icon={KeyRound}
                title="No tokens yet"
                text="Make one to import, label or export from your own code."
              />
            )
          }
        </Loaded>
      </div>
      {creating && (
        <FormDialog
          title="New token"
          description="It has the role and projects of the person it acts as."
          verb="Create token"
          onSubmit={create}
          onClose={() => setCreating(false)}
        >
          <Field label="Name" name="name" placeholder="What it is for" autoFocus required />
          <label className="field">
            <span>Acts as</span>
            <select className="input" name="user">
              <option value="">{person.username} (you)</option>
              {users
                .filter(({ id, active }) => active && id !== person.id)
                .map(({ id, username }) => (
                  <option key={id} value={id}>
                    {username}
                  </option>
                ))}
            </select>
          </label>
        </FormDialog>
      )}
      {secret && (
        <SecretDialog
          label="Token"
          hint="Send it in the header Authorization: Bearer TOKEN."
          secret={secret}
          onClose={() => setSecret(undefined)}
        />
      )}
    </Page>
  );
}

function Row({ token }: { token: Token }) {
  const [revoking, setRevoking] = useState(false);
  async function revoke(): Promise<void> {
    const params = { path: { token_id: token.id } };
    await call(api.DELETE("/api/v1/tokens/{token_id}", { params }));
    await refresh("tokens");
  }
  return (
    <li>
      <div className="grow">
        <p className="clip">
          <strong>{token.name}</strong>
        </p>
        <p className="caption clip">
          Acts as {token.user.username} · made {formatDate(token.created_at)}
        </p>
      </div>
      <Button tip="Revoke" icon={Trash2} variant="quiet" onClick={() => setRevoking(true)} />
      {revoking && (
        <FormDialog
          title={`Revoke ${token.name}?`}
          description="Scripts that use it stop working at once."
          verb="Revoke token"
          variant="destructive"
          onSubmit={revoke}
          onClose={() => setRevoking(false)}
        />
      )}
    </li>
  );
}
