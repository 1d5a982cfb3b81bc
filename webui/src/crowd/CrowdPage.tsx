import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Flag, Users } from "lucide-react";
import { Link } from "react-router";
import { api, call } from "../api/client";
import { refresh } from "../api/queryClient";
import type { PersonReport } from "../api/types";
import { useLiveRefetch } from "../api/useLiveRefetch";
import { RemovePerson } from "../people/RemovePerson";
import { ROLE_NAMES } from "../people/users";
import { useProject, useSettings } from "../projects/project";
import { Button, LinkButton } from "../ui/Button";
import { formatCount, formatDuration, formatMoney, formatShare } from "../ui/format";
import { Loaded, Notice } from "../ui/Notice";
import { Card, Page, Stats } from "../ui/Section";
import { toast } from "../ui/Toast";
import { Tooltip } from "../ui/Tooltip";
import { Invites } from "./Invites";
import { peopleQuery } from "./people";
import "./crowd.css";

const REFRESH_MS = 2000;
const FLAGS: Record<PersonReport["flags"][number], [string, string]> = {
  rushes: ["Rushes", "Far quicker than the others, or than anyone can be"],
  fails_gold: ["Fails gold", "Below the pass mark on gold frames"],
  accepts_seeds: ["Accepts every seed", "Has hardly ever changed a seed mask"],
  guesses: ["Guesses", "Their answers say little about what is in the frame"],
  overstates_time: ["Overstates time", "Reported more time than their tasks had existed"],
  shares_id: ["Shared id", "Another browser came with the same participant id"],
};
const COLUMNS = ["Person", "Answers", "Active time", "Per answer", "Agreement", "Gold", "Pay", ""];

export function CrowdPage() {
  const { id, verdict_changes, weighed_changes } = useProject();
  const { hourly_rate, currency } = useSettings();
  const query = useQuery({ ...peopleQuery(id), refetchInterval: 10_000 });
  useLiveRefetch(query, `${verdict_changes} ${weighed_changes}`, REFRESH_MS);
  const people = query.data ?? [];
  const sum = (of: (person: PersonReport) => number | null) =>
    people.reduce((total, person) => total + (of(person) ?? 0), 0);
  const download = (
    <LinkButton
      to={`/api/v1/projects/${id}/people/export`}
      reloadDocument
      download
      tip="Download each person's time and pay"
      icon={Download}
    >
      Payment CSV
    </LinkButton>
  );
  return (
    <Page title="Crowd">
      {query.data && (
        <Stats
          figures={{
            "Have answered": formatCount(sum(({ answers }) => Number(answers > 0))),
            Flagged: formatCount(
              sum(({ flags, excluded }) => Number(flags.length > 0 && !excluded)),
            ),
            "Active time": formatDuration(sum(({ active_s }) => active_s)),
            Pay:
              hourly_rate === null
                ? ""
                : formatMoney(
                    sum(({ cost }) => cost),
                    currency,
                  ),
          }}
        />
      )}
      <Card
        title="People"
        text="A flag changes nothing by itself. Look at their frames, then decide."
        tools={download}
      >
        <Loaded query={query}>
          {(items) =>
            items.length ? (
              <div className="table-scroll">
                <table className="table people">
                  <thead>
                    <tr>
                      {COLUMNS.map((name) => (
                        <th key={name} scope="col">
                          {name}
                        </th>
                      ))}
                    </tr>
                  </thead>
                  <tbody>
                    {items.map((person) => (
                      <Row key={person.id} person={person} />
                    ))}
                  </tbody>
                </table>
              </div>
            ) : (
              <Notice
                icon={Users}
                title="Nobody has joined yet"
                text="Make an invite link below."
              />
            )
          }
        </Loaded>
      </Card>
      <Invites />
    </Page>
  );
}

function Row({ person }: { person: PersonReport }) {
  const { id } = useProject();
  const { currency } = useSettings();
  const { name, role, excluded, flags, gold_score, agreement, seconds_per_answer, cost } = person;
  const change = useMutation({
    mutationFn: (body: { excluded?: boolean; qualified?: boolean }) => {
      const params = { path: { project_id: id, user_id: person.id } };
      return call(api.PATCH("/api/v1/projects/{project_id}/people/{user_id}", { params, body }));
    },
    onSuccess: async (_, { excluded }) => {
      await refresh("people", id);
      if (excluded !== undefined) {
        toast(`The verdicts are merged again ${excluded ? "without" : "with"} ${name}.`);
      }
    },
  });
  const facts = [
    person.participant ? "Participant" : ROLE_NAMES[role],
    person.completion_code && `finished, code ${person.completion_code}`,
    person.qualified === false && "did not qualify",
    !person.active && "no access",
  ];
  return (
    <tr data-excluded={excluded}>
      <th scope="row">
        <div className="row wrap">
          <Link className="clip" to={`../gallery?person=${person.id}`} title="See their frames">
            <bdi>{name}</bdi>
          </Link>
          {excluded && <span className="badge">Excluded</span>}
          {flags.map((flag) => (
            <Tooltip key={flag} tip={FLAGS[flag][1]}>
              <span className="badge danger" tabIndex={0}>
                <Flag /> {FLAGS[flag][0]}
              </span>
            </Tooltip>
          ))}
        </div>
        <p className="caption">{facts.filter(Boolean).join(" · ")}</p>
      </th>
      <td>{formatCount(person.answers)}</td>
      <td>{formatDuration(person.active_s)}</td>
      <td>{seconds_per_answer === null ? "–" : formatDuration(seconds_per_answer)}</td>
      <td>{agreement === null ? "–" : formatShare(agreement)}</td>
      <td>{gold_score === null ? "–" : `${formatShare(gold_score)} of ${person.gold_answers}`}</td>
      <td>{cost === null ? "–" : formatMoney(cost, currency)}</td>
      <td>
        <div className="row form-buttons">
          {person.qualified === false && (
            <Button
              tip="Overrule the qualifying round"
              onClick={() => change.mutate({ qualified: true })}
            >
              Let in
            </Button>
          )}
          <Button
            tip={
              excluded
                ? "Count their answers again"
                : "Stop counting their answers. It can be undone"
            }
            busy={change.isPending}
            onClick={() => change.mutate({ excluded: !excluded })}
          >
            {excluded ? "Include" : "Exclude"}
          </Button>
          <RemovePerson id={person.id} name={name} disabled={!person.active || role === "admin"} />
        </div>
      </td>
    </tr>
  );
}
