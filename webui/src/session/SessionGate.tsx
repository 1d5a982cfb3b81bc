import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { Outlet } from "react-router";
import type { Person } from "../api/types";
import { Loaded } from "../ui/Notice";
import { useLifetime } from "../ui/useLifetime";
import { Outbox } from "../work/outbox";
import { sessionQuery } from "./session";
import { SignedIn } from "./signedIn";
import { SignIn } from "./SignIn";

/** Asks for a sign-in in place of any page. The address stays, so work resumes where it was. */
export function SessionGate() {
  const session = useQuery(sessionQuery);
  const [lastName, setLastName] = useState<string>();
  const name = session.data?.user?.username;
  if (name && name !== lastName) setLastName(name);
  return (
    <Loaded query={session}>
      {({ user, needs_setup }) =>
        user ? (
          <Pages key={user.id} person={user} />
        ) : (
          <SignIn needsSetup={needs_setup} lastName={lastName} />
        )
      }
    </Loaded>
  );
}

function Pages({ person }: { person: Person }) {
  const [outbox] = useState(() => new Outbox(person));
  useLifetime(outbox);
  const signedIn = useMemo(() => ({ person, outbox }), [person, outbox]);
  return (
    <SignedIn value={signedIn}>
      <Outlet />
    </SignedIn>
  );
}
