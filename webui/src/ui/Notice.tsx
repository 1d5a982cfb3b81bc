import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, RotateCw, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import { Message } from "./Message";

interface NoticeProps {
  icon: LucideIcon;
  title: string;
  text: string;
  /** Buttons for what to do next. */
  children?: ReactNode;
}

export function Notice({ icon: Icon, title, text, children }: NoticeProps) {
  return (
    <div className="notice">
      <Icon />
      <h2>{title}</h2>
      <p>
        <Message text={text} />
      </p>
      {children && <div className="row">{children}</div>}
    </div>
  );
}

export function Loading({ text = "Loading…" }: { text?: string }) {
  return (
    <div className="notice loading" role="status">
      <LoaderCircle className="spin" />
      <p>{text}</p>
    </div>
  );
}

export function Failed({ text, onRetry }: { text: string; onRetry: () => unknown }) {
  return (
    <Notice icon={CircleAlert} title="This could not be loaded" text={text}>
      <Button tip="Ask the server again" icon={RotateCw} onClick={() => void onRetry()}>
        Try again
      </Button>
    </Notice>
  );
}

export function Problem({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <div className="callout problem" role="alert">
      <CircleAlert />
      <span>
        <Message text={text} /> {children}
      </span>
    </div>
  );
}

interface LoadedProps<Data> {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's loading and error states. Data already shown stays if a refresh fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failed text={query.error.message} onRetry={query.refetch} /> : <Loading />;
}
