"""Simulated annotators who label and upload through any fault, and note what was acknowledged."""

import itertools
import json
import random
import threading
import time
import uuid
from collections import Counter

import httpx

from tests.support.media import noise
from tests.support.server import Api, wait_for

_OUTAGES = (503, 507)


class Team:
    """`with Team(servers, project_id) as team:` runs them. Afterwards, `team.check(api)`."""

    def __init__(
        self, servers, project_id, *, people=4, pause_s=0.3, upload_every_s=2, unit="frame"
    ):
        self.answers = {}  # By task: the frame, and the answer's own description.
        self.pictures = set()
        self.refusals = Counter()  # The causes that the server gave.
        self.faults = []
        self._servers, self._project, self._unit = servers, f"/projects/{project_id}", unit
        self._project_id, self._pause_s, self._upload_every_s = project_id, pause_s, upload_every_s
        self._stopping = threading.Event()
        jobs = [self._label] * people + ([self._upload] if upload_every_s else [])
        self._threads = [
            threading.Thread(target=self._run, args=(job,), daemon=True) for job in jobs
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join(120)
            assert not thread.is_alive(), f"A call is still refused: {self.refusals}"

    def wait_for_answers(self, count=5):
        wanted = len(self.answers) + count
        wait_for(lambda: len(self.answers) >= wanted or self.faults, f"{count} more answers")

    def wait_for_refusal(self, words):
        wait_for(lambda: any(words in cause for cause in list(self.refusals)), repr(words), 60)

    def check(self, api):
        """Each acknowledged answer and picture is there once, and all work has been finished."""
        assert self.faults == []
        stored = stored_answers(api, self._project_id)
        assert sorted(stored) == sorted(self.answers.values())
        assert len({frame for frame, _ in stored}) == len(stored), "A frame was leased twice"

        def is_at_rest():
            project = api.project(self._project_id)
            return not (project["importing"] or project["training"]) and project

        project = wait_for(is_at_rest, "imports and training to end", 900)
        assert (project["answers"], project["learning_error"]) == (len(stored), None)
        assert project["counts"]["ready"] == project["counts"]["frames"]
        assert project["counts"]["failed"] == 0
        assert [job for job in api.all_items(f"{self._project}/jobs") if job["error"]] == []
        names = Counter(frame["name"] for frame in api.all_items(f"{self._project}/frames"))
        assert {name: count for name, count in names.items() if name.startswith("late")} == (
            dict.fromkeys(self.pictures, 1)
        )

    def _run(self, job):
        clients = [Api(server.url, self._servers[0].token) for server in self._servers]
        try:
            job(lambda *call, **options: self._insist(clients, *call, **options))
        except Exception as error:
            self.faults.append(repr(error))
        for client in clients:
            client.close()

    def _label(self, call):
        while not self._stopping.wait(self._pause_s):
            for task in call("POST", f"{self._project}/batches", json={"size": 1})["tasks"]:
                found = {"label": random.choice(task["labels"]), "description": uuid.uuid4().hex}
                if self._unit == "region":
                    found["box"] = [8, 8, 24, 24]
                body = {"objects": [found], "active_ms": 1000}
                call("PUT", f"/tasks/{task['id']}/answer", json=body)
                self.answers[task["id"]] = (task["frame"]["name"], found["description"])

    def _upload(self, call):
        seeds = itertools.count(1_000_000)
        while not self._stopping.is_set():
            files = {f"late-{seed}.jpg": noise(seed) for seed in itertools.islice(seeds, 20)}
            call("POST", f"{self._project}/media", files=[("files", it) for it in files.items()])
            self.pictures.update(files)
            self._stopping.wait(self._upload_every_s)

    def _insist(self, clients, method, path, **options):
        while True:
            try:
                response = random.choice(clients).request(method, path, **options)
            except httpx.TransportError:
                self.refusals["No connection"] += 1
            else:
                if response.is_success:
                    return response.json()
                assert response.status_code in _OUTAGES, f"{method} {path}: {response.text}"
                self.refusals[response.json()["detail"]] += 1
            time.sleep(0.2)


def stored_answers(api, project_id):
    """Every revision, as the frame's name and the description."""
    export = api.get(f"/projects/{project_id}/export", params={"format": "jsonl"})
    lines = map(json.loads, export.raise_for_status().text.splitlines())
    return [(line["frame"]["name"], line["objects"][0]["description"]) for line in lines]
