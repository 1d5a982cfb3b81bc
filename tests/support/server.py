"""Runs the real `nearplane serve` and talks to it as a REST client does."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

NEARPLANE = [sys.executable, "-m", "nearplane"]


def wait_for(condition, what="the condition", timeout_s=300):
    """The condition's first true value. The limit is generous: speed is for the benchmarks."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout_s} s for {what}")
        time.sleep(0.05)
    return value


def run_cli(*arguments, env=None):
    return subprocess.run(
        [*NEARPLANE, *map(str, arguments)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        timeout=600,
    )


class Api(httpx.Client):
    """A client below /api/v1. `call` returns the JSON reply, and fails on any error."""

    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False)

    def call(self, method, path, json=None, **options):
        response = self.request(method, path, json=json, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def all_items(self, path, **params):
        items = []
        while True:
            page = self.call("GET", path, params=params)
            items += page["items"]
            if not page["next_cursor"]:
                return items
            params["cursor"] = page["next_cursor"]

    def project(self, project_id):
        return self.call("GET", f"/projects/{project_id}")

    def wait_until(self, project_id, condition):
        """The project, once it meets the condition."""

        def met():
            project = self.project(project_id)
            assert not project["learning_error"]
            return project if condition(project) else None

        return wait_for(met, f"project {project_id}")

    def wait_for_import(self, project_id):
        return self.wait_until(project_id, lambda project: not project["importing"])

    def wait_for_training(self, project_id):
        return self.wait_until(project_id, lambda project: not project["training"])

    def wait_for_curve(self, project_id):
        def is_at_rest(project):
            reached = (project["evaluated_version"], project["weighed_changes"])
            due = (project["model_version"], project["verdict_changes"])
            return not project["training"] and reached == due

        self.wait_until(project_id, is_at_rest)
        return self.call("GET", f"/projects/{project_id}/curve")

    def upload(self, project_id, files, **fields):
        """`files` maps names to bytes."""
        parts = [("files", part) for part in files.items()]
        return self.call("POST", f"/projects/{project_id}/media", files=parts, data=fields)

    def batch(self, project_id, size, **fields):
        return self.call("POST", f"/projects/{project_id}/batches", {"size": size, **fields})

    def answer(self, task, objects=(), active_ms=1000):
        body = {"objects": list(objects), "active_ms": active_ms}
        return self.call("PUT", f"/tasks/{task['id']}/answer", body)


def kill_with_children(parent):
    if parent.poll() is not None:  # Its number may be another process's by now.
        return
    for process in [parent, *psutil.Process(parent.pid).children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    parent.wait()


class Server:
    """`with Server(data, PATH, "--unit", "frame", env={...}) as server:`

    It has `url`, `setup_link` (None once there is an admin) and `api`, with an admin's token.
    """

    def __init__(self, data, *arguments, env=None, command=NEARPLANE):
        self.data = Path(data)
        self._arguments = [*command, "serve", "--data", str(data), *map(str, arguments)]
        self._env = env or {}
        self._log = self.data.with_name(f"{self.data.name}.log")
        self._port = 0
        self.token = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    @property
    def environment(self):
        return {**os.environ, **self._env}

    def start(self):
        """Starts it. After `kill`, it comes back on the same port."""
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self._arguments, "--port", str(self._port)],
                stdout=log,
                stderr=subprocess.STDOUT,
                env=self.environment,
                cwd=self.data.parent,
            )
        found = wait_for(self._address, "the server's address")
        self.url, self._port = found[1], int(found[2])
        httpx.get(f"{self.url}/healthz", timeout=120, trust_env=False).raise_for_status()
        link = re.search(r"http://\S+/setup#token=\S+", self.output)
        self.setup_link = link and link[0]
        self.token = (
            self.token or run_cli("token", "--data", self.data, env=self._env).stdout.strip()
        )
        self.api = Api(self.url, self.token)

    def worker(self):
        return self.child("nearplane.worker")

    def child(self, module):
        def find():
            with suppress(psutil.Error):
                children = psutil.Process(self.process.pid).children()
                return next((each for each in children if module in each.cmdline()), None)

        return wait_for(find, module)

    def kill(self):
        """As `kill -9` of the server and its worker."""
        kill_with_children(self.process)
        self.api.close()

    def _address(self):
        assert self.process.poll() is None, self.output
        return re.search(r"is at (http://\S+:(\d+))", self.output)
