import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, CircleCheckBig } from "lucide-react";
import { useState } from "react";
import { api, call, inProject } from "../api/client";
import { refresh } from "../api/queryClient";
import { labelPath, parseLabels, useProject } from "../projects/project";
import { Button, LinkButton } from "../ui/Button";
import { Field } from "../ui/Form";
import { counted } from "../ui/format";
import { Loaded, Notice, Problem } from "../ui/Notice";
import { clipQuery, type Clip } from "./api";
import { ClipPlayer } from "./ClipPlayer";
import { span } from "./clock";
import "./storyboards.css";

const MOST_SUGGESTED = 16;

export function NamePage() {
  const { id, name } = useProject();
  const lease = useQuery({
    queryKey: ["clips", "lease", id],
    queryFn: () =>
      call(api.POST("/api/v1/projects/{project_id}/clips/lease", { params: inProject(id) })),
    // Asking again could replace the clip under someone who is typing.
    staleTime: Infinity,
    gcTime: 0,
  });
  const clip = lease.data?.clip;
  return (
    <div className="work">
      <title>{`Name · ${name} · nearplane`}</title>
      <header className="bar">
        <LinkButton to={labelPath(id)} tip="Back to labelling" icon={ArrowLeft} variant="quiet" />
        <strong className="clip">{name}</strong>
        <span className="grow clip soft">{clip && `${clip.video}, ${span(clip)}`}</span>
        <span className="caption figures">
          {clip && `${counted(lease.data!.waiting, "clip")} left`}
        </span>
      </header>
      <Loaded query={lease}>
        {({ clip }) =>
          clip ? (
            <Naming key={clip.id} clip={clip} />
          ) : (
            <Notice
              icon={CircleCheckBig}
              title="No clip is left to name"
              text="The things that were named are outlined next, in the editor."
            >
              <LinkButton to={labelPath(id)} tip="Open the editor" variant="primary">
                Go on to labelling
              </LinkButton>
            </Notice>
          )
        }
      </Loaded>
    </div>
  );
}

function Naming({ clip }: { clip: Clip }) {
  const { labels } = useProject();
  const video = useQuery(clipQuery([clip.url], () => clip.url));
  const draftKey = `names for clip ${clip.id}`;
  const [text, setText] = useState(sessionStorage.getItem(draftKey) ?? "");
  const names = parseLabels(text);
  const params = { path: { clip_id: clip.id } };
  const finish = useMutation({
    mutationFn: (answer: string[] | null): Promise<unknown> =>
      answer
        ? call(api.PUT("/api/v1/clips/{clip_id}/names", { params, body: { names: answer } }))
        : call(api.POST("/api/v1/clips/{clip_id}/skip", { params })),
    onSuccess() {
      sessionStorage.removeItem(draftKey);
      return refresh("clips");
    },
    meta: { showsOwnError: true },
  });
  function write(next: string): void {
    setText(next);
    sessionStorage.setItem(draftKey, next);
  }
  const canSubmit = names.length > 0 && !finish.isPending;
  const isBlank = names.length === 0 && !finish.isPending;
  const known = labels.filter((label) => label !== "important" && !names.includes(label));
  return (
    <main className="naming">
      <div className="screen">
        <Loaded query={video}>{(blob) => <ClipPlayer clip={blob} loop />}</Loaded>
      </div>
      <aside className="stack">
        <h2>Which people and things would a summary of this clip need?</h2>
        <Field
          multiline
          label="Names, one to a line"
          hint="Someone else will outline each, so say what it looks like: “red mug”, “man in a cap”."
          rows={6}
          autoFocus
          value={text}
          onChange={({ target }) => write(target.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => {
            if (key === "Enter" && (ctrlKey || metaKey) && canSubmit) finish.mutate(names);
          }}
        />
        <div className="row wrap grow known-names">
          {known.slice(-MOST_SUGGESTED).map((label) => (
            <Button
              key={label}
              tip="Use this name again"
              className="named-thing"
              onClick={() => write([...names, label, ""].join("\n"))}
            >
              <bdi className="clip">{label}</bdi>
            </Button>
          ))}
        </div>
        {finish.error && <Problem text={finish.error.message} />}
        <Button
          tip="Send these names, and go to the next clip"
          chord="Ctrl+Enter"
          variant="primary"
          className="submit"
          disabled={!canSubmit}
          onClick={() => finish.mutate(names)}
        >
          Submit
        </Button>
        <div className="row">
          <Button
            tip="A summary could leave this clip out"
            className="grow"
            disabled={!isBlank || !video.isSuccess}
            onClick={() => finish.mutate([])}
          >
            Nothing important
          </Button>
          <Button
            tip="Leave this clip to someone else"
            className="grow"
            disabled={!isBlank}
            onClick={() => finish.mutate(null)}
          >
            Skip
          </Button>
        </div>
      </aside>
    </main>
  );
}
