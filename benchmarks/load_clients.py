"""Simulated annotators on bare sockets: they share the cores with the server, so they are light."""

import asyncio
import json
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from benchmarks.load_data import Truth
from nearplane import masks

_CLICKS_A_FRAME = 3
_BETWEEN_CLICKS_S = 1.5


@dataclass
class Record:
    """What one scenario's annotators met."""

    ms: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)
    leases: Counter[int] = field(default_factory=Counter)  # By frame.
    seeded: int = 0
    model_versions: set[int] = field(default_factory=set)

    def percentile(self, call: str, share: float) -> float:
        return float(np.percentile(self.ms[call] or [np.nan], share))

    @property
    def double_leases(self) -> int:
        return self.leases.total() - len(self.leases)


class Annotator:
    """One person, on one connection."""

    def __init__(self, url: str, token: str, truth: Truth, record: Record) -> None:
        self._address, self._token, self._truth, self._record = urlsplit(url), token, truth, record
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def label(self, until: float, every_s: float = 0, batch_size: int = 1) -> None:
        """Answers at a steady pace that a slow reply does not put back, or with no pause."""
        tasks: list[dict] = []
        due = time.monotonic() + random.uniform(0, every_s)
        while max(due, time.monotonic()) < until:
            await asyncio.sleep(due - time.monotonic())
            if tasks := tasks or await self._batch(batch_size):
                await self._answer(tasks.pop(0))
            due += every_s * random.uniform(0.5, 1.5)
        if tasks:
            await self._call("release", "POST", "/tasks/release", {"task_ids": _ids(tasks)})
        self._hang_up()

    async def click(self, until: float) -> None:
        """Outlines each frame by clicks, as the editor does: a quick call, then a patient one."""
        await asyncio.sleep(random.uniform(0, _CLICKS_A_FRAME * _BETWEEN_CLICKS_S))
        tasks: list[dict] = []
        while time.monotonic() < until:
            tasks += await self._batch(2 - len(tasks))
            task, points = tasks.pop(0), []
            for point in self._points(task):
                await asyncio.sleep(_BETWEEN_CLICKS_S)
                points.append(point)
                await self._one_click(task["frame"]["id"], points)
            await self._answer(task)
        await self._call("release", "POST", "/tasks/release", {"task_ids": _ids(tasks)})
        self._hang_up()

    async def _one_click(self, frame_id: int, points: list[dict]) -> None:
        started, path = time.perf_counter(), f"/frames/{frame_id}/segment"
        reply = await self._call("first mask", "POST", path, {"points": points, "quick": True})
        if reply and not reply["final"]:
            reply = await self._call("patient click", "POST", path, {"points": points})
        if reply:
            self._record.ms["final mask"].append(1000 * (time.perf_counter() - started))

    def _points(self, task: dict) -> list[dict]:
        objects, frame = self._truth.objects(task), task["frame"]
        whole = np.ones((frame["height"], frame["width"]), bool)
        inside = np.argwhere(masks.decode(objects[0]["mask"]) if objects else whole)
        chosen = inside[np.random.default_rng().integers(len(inside), size=_CLICKS_A_FRAME)]
        return [{"x": x, "y": y} for y, x in chosen.tolist()]

    async def _batch(self, size: int) -> list[dict]:
        if not (batch := await self._call("batch", "POST", "/projects/1/batches", {"size": size})):
            return []
        self._record.leases.update(task["frame"]["id"] for task in batch["tasks"])
        self._record.seeded += sum(task["seed_mask"] is not None for task in batch["tasks"])
        self._record.model_versions.add(batch["model_version"])
        return batch["tasks"]

    async def _answer(self, task: dict) -> None:
        body = {"objects": self._truth.objects(task), "active_ms": 5000}
        await self._call("answer", "PUT", f"/tasks/{task['id']}/answer", body)

    async def _call(self, what: str, method: str, path: str, body: dict) -> Any:
        """The reply, or None after an error."""
        address, sent = self._address, json.dumps(body)
        self._streams = self._streams or await asyncio.open_connection(
            address.hostname, address.port
        )
        reader, writer = self._streams
        started = time.perf_counter()
        writer.write(
            f"{method} /api/v1{path} HTTP/1.1\r\nHost: {address.netloc}\r\n"
            f"Authorization: Bearer {self._token}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(sent)}\r\n\r\n{sent}".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        self._record.ms[what].append(1000 * (time.perf_counter() - started))
        if (status := int(head.split()[1])) == 200:
            return json.loads(reply)
        self._record.errors[f"{what} {status}"] += 1
        self._hang_up()
        return None

    def _hang_up(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None


def _ids(tasks: list[dict]) -> list[int]:
    return [task["id"] for task in tasks]
