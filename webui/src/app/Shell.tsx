import { useMutation } from "@tanstack/react-query";
import { BookOpen, CircleUser, Compass, Lock, LogOut } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Link, NavLink, Outlet } from "react-router";
import { api, call } from "../api/client";
import { useSignedIn } from "../session/signedIn";
import { Button, LinkButton } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { OutboxStatus } from "../work/OutboxStatus";
import { Brand } from "./Brand";

/** The bar above every page but the labelling ones. `children` follow the product's name. */
export function Shell({ children }: { children?: ReactNode }) {
  const { person } = useSignedIn();
  return (
    <>
      <header className="bar sticky">
        <Link to="/" aria-label="All projects">
          <Brand />
        </Link>
        {children ?? (
          <nav className="tabs grow">
            <NavLink to="/">Projects</NavLink>
            {person.role === "admin" && (
              <>
                <NavLink to="/people">People</NavLink>
                <NavLink to="/tokens">API tokens</NavLink>
              </>
            )}
          </nav>
        )}
        <OutboxStatus quiet />
        <AccountMenu name={person.username} />
      </header>
      <Outlet />
    </>
  );
}

function AccountMenu({ name }: { name: string }) {
  const signOut = useMutation({
    mutationFn: () => call(api.DELETE("/api/v1/session")),
    onSuccess: () => location.assign("/"),
  });
  return (
    <DropdownMenu.Root>
      <DropdownMenu.Trigger asChild>
        <Button tip="Your account" icon={CircleUser} variant="quiet" className="account">
          <span className="clip">{name}</span>
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="floating menu" align="end" sideOffset={4}>
          <DropdownMenu.Item className="row menu-item" asChild>
            <a href="/docs" target="_blank">
              <BookOpen /> REST API reference
            </a>
          </DropdownMenu.Item>
          <DropdownMenu.Item className="row menu-item" onSelect={() => signOut.mutate()}>
            <LogOut /> Sign out
          </DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function ToProjects() {
  return (
    <LinkButton to="/" tip="See the projects that you can open">
      Go to your projects
    </LinkButton>
  );
}

export function AdminsOnly() {
  if (useSignedIn().person.role === "admin") return <Outlet />;
  return (
    <Notice icon={Lock} title="This page is for admins" text="An admin can change your role.">
      <ToProjects />
    </Notice>
  );
}

export function NotFound({ text = "The address may be mistyped." }: { text?: string }) {
  return (
    <Notice icon={Compass} title="There is no such page" text={text}>
      <ToProjects />
    </Notice>
  );
}
