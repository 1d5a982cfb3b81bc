"""A server, and each of its projects."""

import itertools
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from nearplane.client import uploads
from nearplane.client.connection import Connection
from nearplane.client.replies import Curve, ImportReport, Prediction, Status, Unit
from nearplane.client.tasks import Task
from nearplane.errors import NearplaneError, NotFoundError
from nearplane.names import name_key

AnyPath = str | os.PathLike[str]
Option = str | float | bool | list[str]

_log = logging.getLogger("nearplane.client")
_POLL_S, _WAITING_POLL_S = 0.1, 1
_PREDICTED_AT_ONCE = 16


class Client:
    """`url` and `token` default to NEARPLANE_URL and NEARPLANE_TOKEN. Threads may share it.

    A call that fails for a passing reason is repeated for up to `retry_s` seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        retry_s: float = 30,
        timeout_s: float = 300,
    ) -> None:
        url = url or os.environ.get("NEARPLANE_URL") or "http://127.0.0.1:8000"
        token = token or os.environ.get("NEARPLANE_TOKEN", "")
        self._connection = Connection(url.strip(), token.strip(), retry_s, timeout_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.http.close()

    def create_project(
        self, name: str, labels: Sequence[str] = (), unit: Unit = "region"
    ) -> Project:
        names = [labels] if isinstance(labels, str) else list(labels)
        body = {"name": name, "labels": names, "unit": unit}
        return Project(self._connection, self.call("POST", "/projects", body))

    def projects(self) -> list[Project]:
        return [Project(self._connection, each) for each in self._connection.items("/projects")]

    def project(self, id_or_name: int | str) -> Project:
        if not isinstance(id_or_name, str):
            return Project(self._connection, self.call("GET", f"/projects/{id_or_name}"))
        for project in self.projects():
            if name_key(project.name) == name_key(id_or_name):
                return project
        raise NotFoundError(f"There is no project named {id_or_name!r} that you can open")

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Any other call below /api/v1, with JSON both ways."""
        return self._connection.call(method, path, body, **query)


class Project:
    def __init__(self, connection: Connection, reply: dict[str, Any]) -> None:
        self.id: int = reply["id"]
        self.name: str = reply["name"]
        self._connection, self._path = connection, f"/projects/{self.id}"

    def __repr__(self) -> str:
        return f"Project({self.id}, {self.name!r})"

    def status(self) -> Status:
        return Status.model_validate(self._connection.call("GET", self._path))

    def upload(
        self,
        *paths: AnyPath,
        video_fps: float | None = None,
        progress: Callable[[uploads.Progress], object] = lambda _progress: None,
    ) -> uploads.Uploaded:
        """Sends images, videos and folders of them, and waits until their frames can be served."""
        files = uploads.media_files(map(Path, paths))
        return uploads.upload(self._connection, self._path, files, video_fps, progress)

    def batches(
        self,
        size: int = 10,
        *,
        limit: int | None = None,
        label: str | None = None,
        fresh: bool = True,
        wait: bool = False,
    ) -> Iterator[list[Task]]:
        """Leases up to `limit` batches, each when it is asked for, until no frame is free.

        With `fresh`, a batch waits for the model to learn the answers so far. With `wait`, it also
        waits for frames that may yet come: from others' leases, a raised budget or a new import.
        """
        for _ in itertools.count() if limit is None else range(limit):
            if fresh:
                self.wait_for_model()
            if not (tasks := self._lease({"size": size, "label": label}, wait)):
                return
            yield tasks

    def wait_for_model(self) -> Status:
        """Returns once the model has learnt every answer that was given before this call."""
        reply = self._connection.call("GET", self._path)
        seen, due = reply["model_version"], reply["verdict_changes"]
        # While others answer, training never rests. The second version from now began after now.
        while reply["training"] and reply["model_version"] < seen + 2:
            if reply["verdict_changes"] > due and not reply["model_version"]:
                break  # There is nothing to learn from yet.
            reply = self._look_again(reply)
        return Status.model_validate(reply)

    def curve(self, label: str | None = None) -> Curve:
        """Accuracy against effort, once the answers so far have been learnt and measured."""
        due = self.wait_for_model().model_version
        reply = self._connection.call("GET", self._path)
        while reply["evaluated_version"] < due:
            reply = self._look_again(reply)
        return Curve.model_validate(
            self._connection.call("GET", f"{self._path}/curve", label=label)
        )

    def predictions(self, label: str | None = None) -> Iterator[Prediction]:
        """One for each frame of the pool, from whichever model is newest as its page is read."""
        found = self._connection.items(f"{self._path}/predictions", label=label)
        return map(Prediction.model_validate, found)

    def predict(self, *paths: AnyPath, label: str | None = None) -> list[Prediction]:
        """Scores images, and folders of them, without adding them to the pool."""
        files = uploads.media_files(map(Path, paths))
        path, query = f"{self._path}/predict", {"label": label} if label else None
        return [
            Prediction.model_validate(each)
            for part, _ in uploads.in_parts(files, _PREDICTED_AT_ONCE)
            for each in uploads.send_files(self._connection, path, part, params=query)["items"]
        ]

    def import_annotations(self, path: AnyPath, **options: Option) -> ImportReport:
        """Sends another tool's labels for frames that are uploaded: a file, an archive or a folder.
        `options` are those of the REST call."""
        with uploads.as_one_file(Path(path)) as file:
            to = f"{self._path}/annotations"
            reply = uploads.send_files(self._connection, to, [file], params=options)
        return ImportReport.model_validate(reply)

    def take_snapshot(self, name: str) -> None:
        """Keeps the labels as they are now, for `export(path, snapshot=name)`."""
        self._connection.call("POST", f"{self._path}/snapshots", {"name": name})

    def export(self, path: AnyPath, format: str = "coco", **options: Option) -> Path:
        """Streams people's labels to a file. `options` are those of the REST call."""
        query = {"format": format, **options}
        return self._connection.download(f"{self._path}/export", Path(path), query)

    def export_predictions(self, path: AnyPath, label: str | None = None) -> Path:
        """Streams the whole pool's predictions to a file of JSON Lines."""
        self.wait_for_model()
        source = f"{self._path}/predictions/export"
        return self._connection.download(source, Path(path), {"label": label})

    def export_model(self, path: AnyPath) -> Path:
        """Saves the zip that `nearplane predict` takes."""
        self.wait_for_model()
        return self._connection.download(f"{self._path}/model", Path(path), {})

    def _lease(self, wanted: dict[str, Any], wait: bool) -> list[Task]:
        may_come = True
        while True:
            batch = self._connection.call("POST", f"{self._path}/batches", wanted)
            if batch["tasks"]:
                return [Task(self._connection, each) for each in batch["tasks"]]
            if batch["status"] == "done":
                return []
            if not may_come:
                _log.warning("No more batches for now. %s", batch["message"])
                return []
            # An import may have ended since that reply, so there is always one more try.
            if may_come := wait or self.status().importing:
                time.sleep(_WAITING_POLL_S)

    def _look_again(self, before: dict[str, Any]) -> Any:
        if before["learning_error"]:
            raise NearplaneError(f"Training fails: {before['learning_error']}")
        time.sleep(_POLL_S)
        return self._connection.call("GET", self._path)
