import { useMutation, useQuery } from "@tanstack/react-query";
import { Award, Check, ChevronDown, ChevronUp, Layers, Wrench } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { useNavigate } from "react-router";
import type { Action } from "../actions/action";
import { ActionButton } from "../actions/ActionButton";
import { KeyHelp } from "../actions/KeyHelp";
import { api, call } from "../api/client";
import { queryClient, refresh } from "../api/queryClient";
import type { FrameHistory, PastAnswer } from "../api/types";
import { labelPath, useProject } from "../projects/project";
import { LabelBadges, ObjectOverlay, Overlay } from "../ui/Frames";
import { colorAt } from "../ui/labels";
import { Loaded } from "../ui/Notice";
import { toast } from "../ui/Toast";
import { Keys } from "../ui/Tooltip";
import { ActiveClock } from "../work/clock";
import { useSeenAt } from "../work/useQueue";
import { AnswerRow } from "./AnswerRow";

const STAGE_PX = 1400;

interface Props {
  frameId: number;
  onStep: (by: number) => void;
  onDecided: () => Promise<void>;
}

export function FrameReview(props: Props) {
  const history = useQuery({
    queryKey: ["history", props.frameId],
    queryFn: () => {
      const params = { path: { frame_id: props.frameId } };
      return call(api.GET("/api/v1/frames/{frame_id}/history", { params }));
    },
    // What is accepted must be what was looked at, so it does not change by itself.
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  return <Loaded query={history}>{(data) => <Desk history={data} {...props} />}</Loaded>;
}

function Desk({ history, frameId, onStep, onDecided }: Props & { history: FrameHistory }) {
  const { frame, answers, reviewed, gold } = history;
  const { id, unit } = useProject();
  const navigate = useNavigate();
  const params = { path: { frame_id: frameId } };
  const [showsAll, setShowsAll] = useState(true);
  const [pointed, setPointed] = useState<PastAnswer>();
  const [isShown, setIsShown] = useState(false);
  const [look] = useState(() => ({ clock: new ActiveClock() }));
  const isSeen = useSeenAt(look, isShown) < Infinity;
  useEffect(() => {
    // With the focus on the link that led here, Enter would follow it again.
    (document.activeElement as HTMLElement | null)?.blur();
  }, []);

  const accept = useMutation({
    mutationFn: ({ labels, objects, gold }: Pick<FrameHistory, "labels" | "objects" | "gold">) => {
      const body = { labels, objects, gold, active_ms: look.clock.read(performance.now()) };
      return call(api.POST("/api/v1/frames/{frame_id}/accept", { params, body }));
    },
    onSuccess: (decided) => {
      queryClient.setQueryData(["history", frameId], decided);
      return onDecided();
    },
  });
  const fix = useMutation({
    mutationFn: () => call(api.POST("/api/v1/frames/{frame_id}/fix", { params })),
    onSuccess: (errand) => navigate(labelPath(id), { state: { errand } }),
  });
  const retire = useMutation({
    mutationFn: () => call(api.DELETE("/api/v1/frames/{frame_id}/gold", { params })),
    onSuccess: () => refresh("history", frameId).then(() => toast("It is no longer gold.")),
  });

  const disabled = !isSeen || accept.isPending || history.labels.length === 0;
  const decide = (label: string, chord: string, icon: Action["icon"], run: () => void): Action => ({
    label,
    group: "Decide",
    chords: [chord],
    icon,
    run,
  });
  const actions = {
    accept: {
      ...decide("Accept the verdict", "Enter", Check, () => accept.mutate(history)),
      disabled,
    },
    gold: gold
      ? decide("Stop using it as gold", "G", Award, () => retire.mutate())
      : {
          ...decide("Accept it, and test people on it", "G", Award, () =>
            accept.mutate({ ...history, gold: true }),
          ),
          disabled,
        },
    fix: decide("Correct it yourself", "F", Wrench, () => fix.mutate()),
    layers: {
      ...decide("Overlay everyone's answers", "A", Layers, () => setShowsAll(!showsAll)),
      group: "View",
      pressed: showsAll,
      disabled: unit === "frame",
    },
    previous: {
      ...decide("Previous frame", "ArrowUp", ChevronUp, () => onStep(-1)),
      group: "View",
    },
    next: { ...decide("Next frame", "ArrowDown", ChevronDown, () => onStep(1)), group: "View" },
  };

  const people = useMemo(() => [...new Set(answers.map((it) => it.person_id))], [answers]);
  const shapes = useMemo(() => {
    const counting = answers.filter(({ state, kind }) => state === "counts" && kind === "work");
    return (pointed ? [pointed] : counting).flatMap(({ objects, person_id }) =>
      objects.map((object) => ({
        ...object,
        color: colorAt(people.indexOf(person_id)),
        fillOpacity: pointed ? 0.3 : 0,
      })),
    );
  }, [answers, people, pointed]);
  const verdict = useMemo(
    () => history.objects.map((object) => ({ ...object, color: "#ffffff" })),
    [history.objects],
  );

  return (
    <>
      <div className="tile review-stage">
        <img src={frame.image_url} alt={frame.name} onLoad={() => setIsShown(true)} />
        {!showsAll && !pointed && (
          <ObjectOverlay frame={frame} objects={history.objects} px={STAGE_PX} />
        )}
        {showsAll && !pointed && <Overlay frame={frame} shapes={verdict} px={STAGE_PX} />}
        {(showsAll || pointed) && <Overlay frame={frame} shapes={shapes} px={STAGE_PX} />}
      </div>
      <aside className="review-side">
        <header className="row">
          <strong className="grow clip" title={frame.name}>
            {frame.name}
          </strong>
          {unit === "region" && <ActionButton action={actions.layers} variant="quiet" />}
          <ActionButton action={actions.previous} variant="quiet" />
          <ActionButton action={actions.next} variant="quiet" />
          <KeyHelp actions={Object.values(actions)} gestures={[]} />
        </header>
        <section className="stack tight" aria-label="Verdict">
          <h2 className="row">
            {unit === "region" && showsAll && (
              <span className="swatch" style={{ background: "#fff" }} />
            )}
            Verdict
            {reviewed && <span className="badge accent">{gold ? "Gold" : "Reviewed"}</span>}
          </h2>
          <p className="row wrap">
            <LabelBadges
              objects={history.objects}
              none={history.labels.length ? "Nothing here" : "No answer counts yet"}
            />
          </p>
        </section>
        <h2>Answers</h2>
        <ul className="list grow" aria-label="Answers">
          {answers.toReversed().map((answer) => (
            <AnswerRow
              key={answer.id}
              answer={answer}
              color={colorAt(people.indexOf(answer.person_id))}
              onPoint={setPointed}
              onAccept={() => accept.mutate({ ...answer, gold })}
              onSentBack={() => Promise.all([refresh("history", frameId), refresh("review", id)])}
            />
          ))}
        </ul>
        <footer>
          <ActionButton action={actions.accept} variant="primary" className="submit">
            Accept <Keys chord="Enter" />
          </ActionButton>
          <ActionButton action={actions.fix}>Fix</ActionButton>
          <ActionButton action={actions.gold}>
            {gold ? "Retire gold" : "Accept as gold"}
          </ActionButton>
        </footer>
      </aside>
    </>
  );
}
