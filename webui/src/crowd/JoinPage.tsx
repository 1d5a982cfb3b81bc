import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams, useSearchParams } from "react-router";
import { api, call } from "../api/client";
import { NewPasswordField } from "../people/fields";
import { labelPath } from "../projects/project";
import { enterSession, sessionQuery } from "../session/session";
import { Entrance } from "../session/SignIn";
import { Field, Form, type FormValues } from "../ui/Form";
import { counted } from "../ui/format";
import { Loading, Problem } from "../ui/Notice";

/** Nothing is taken until a button is pressed, so a link's preview uses no place. */
export function JoinPage() {
  const params = { path: { token: useParams().token! } };
  const [search] = useSearchParams();
  const navigate = useNavigate();
  const user = useQuery(sessionQuery).data?.user;
  const { data: welcome, error } = useQuery({
    queryKey: ["welcome", params],
    queryFn: () => call(api.GET("/api/v1/join/{token}", { params })),
  });
  if (!welcome) {
    return error ? <Entrance title="This link does not work" text={error.message} /> : <Loading />;
  }
  const { kind, role, project, quota, closed } = welcome;
  const participant = search.get(kind === "prolific" ? "PROLIFIC_PID" : "participant");

  async function join(values: FormValues): Promise<void> {
    const body = {
      username: values.text("username") || null,
      password: values.text("password") || null,
      participant: participant || values.text("participant") || null,
      study_id: search.get("STUDY_ID") || null,
      session_id: search.get("SESSION_ID") || null,
      signature: search.get("signature"),
    };
    const { project_id } = await call(api.POST("/api/v1/join/{token}", { params, body }));
    enterSession(await call(api.GET("/api/v1/session")));
    await navigate(role === "reviewer" ? `/projects/${project_id}` : labelPath(project_id));
  }

  if (kind !== "account") {
    const text = `Label up to ${counted(quota, "picture")}, and get your completion code at the end. Stay in this browser until then.`;
    return (
      <Entrance title={project} text={text}>
        {closed && <Problem text={closed}>If you have begun already, you can go on.</Problem>}
        {user && user.role !== "annotator" && (
          <p className="callout">Starting signs {user.username} out of this browser.</p>
        )}
        <Form verb="Start" onSubmit={join}>
          {!participant && (
            <Field label="Your id on the platform" name="participant" autoFocus required />
          )}
        </Form>
      </Entrance>
    );
  }
  return (
    <Entrance
      title={project}
      text={`You are invited as ${role === "reviewer" ? "a" : "an"} ${role}.`}
    >
      {closed ? (
        <Problem text={closed} />
      ) : (
        <>
          {user && <Form verb={`Join as ${user.username}`} onSubmit={join} />}
          <Form verb="Create an account" variant={user ? "plain" : "primary"} onSubmit={join}>
            <Field
              label="Name"
              name="username"
              autoComplete="username"
              autoFocus={!user}
              required
            />
            <NewPasswordField />
          </Form>
        </>
      )}
      {!user && (
        <p className="caption">
          Have an account? <Link to="/">Sign in</Link>, then open this link again.
        </p>
      )}
    </Entrance>
  );
}
