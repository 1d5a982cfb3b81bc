"""What the guards cost: for each request, for a repeatable batch, and while a team signs in.

python -m benchmarks.guards [--postgresql] [--people N]
"""

import argparse
import asyncio
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import numpy as np
import psutil
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearplane.accounts.passwords import hash_password
from nearplane.accounts.service import create_user
from nearplane.settings import Settings
from nearplane.store import Store, open_store
from nearplane.web.app import create_app
from tests.support.media import noise
from tests.support.postgres import find_programs, running_postgres
from tests.support.server import Api, Server

PASSWORD = "a long password"
ROUNDS = 400


def middleware_us(store: Store) -> float:
    """Processor time of all the middleware, around a route that does nothing."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "http.response.start", "status": 200, "headers": []})
        await send({"type": "http.response.body"})

    async def receive() -> Message:
        return {"type": "http.request", "body": b'{"size": 1}'}

    async def send(_message: Message) -> None:
        pass

    app: ASGIApp = route
    for layer in reversed(create_app(store).user_middleware):
        app = layer.cls(app, **layer.kwargs)
    headers = [(b"host", b"localhost:8000"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "headers": headers}

    async def run() -> float:
        started = time.process_time()
        for _ in range(20_000):
            await app({**scope, "client": ("127.0.0.1", 1)}, receive, send)
        return (time.process_time() - started) / 20_000 * 1e6

    return asyncio.run(run())


def batch_ms(api: Api, project_id: int, **headers: str) -> float:
    started = time.perf_counter()
    batch = api.call("POST", f"/projects/{project_id}/batches", {"size": 1}, headers=headers)
    took = time.perf_counter() - started
    api.call("POST", "/tasks/release", {"task_ids": [task["id"] for task in batch["tasks"]]})
    return took * 1000


def sign_in_together(server: Server, store: Store, project_id: int, people: int) -> None:
    password_hash = hash_password(PASSWORD)
    with store.database.write() as session:
        for number in range(people):
            create_user(session, f"person {number}", password_hash, "annotator")
    process, limits = psutil.Process(server.process.pid), httpx.Limits(max_connections=people)
    with (
        httpx.Client(timeout=300, limits=limits, trust_env=False) as browser,
        ThreadPoolExecutor(people) as threads,
    ):

        def sign_in(number: int) -> int:
            login = {"username": f"person {number}", "password": PASSWORD}
            headers = {"X-Requested-With": "nearplane"}
            return browser.post(
                f"{server.url}/api/v1/session", json=login, headers=headers
            ).status_code

        started, before, peak, batches = time.perf_counter(), process.memory_info().rss, 0, []
        used = sum(process.cpu_times()[:2])
        replies = [threads.submit(sign_in, number) for number in range(people)]
        while not all(reply.done() for reply in replies):
            batches.append(batch_ms(server.api, project_id))
            peak = max(peak, process.memory_info().rss - before)
            time.sleep(0.05)
    used = sum(process.cpu_times()[:2]) - used
    admitted = sum(reply.result() == 200 for reply in replies)
    print(
        f"{admitted} of {people} signed in within {time.perf_counter() - started:.1f} s, "
        f"in {used:.0f} s of processor time and {peak / 1e6:.0f} MB more. "
        f"A batch meanwhile: {np.median(batches):.0f} ms at the "
        f"median, {np.percentile(batches, 95):.0f} ms at the 95th percentile"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--people", type=int, default=200)
    options = parser.parse_args()
    with ExitStack() as stack:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()), "data")
        url = stack.enter_context(running_postgres(find_programs())) if options.postgresql else None
        server = stack.enter_context(Server(data, env={"NEARPLANE_DATABASE_URL": url or ""}))
        store, api = open_store(Settings(data=data, database_url=url)), server.api
        project_id = api.call("POST", "/projects", {"name": "guards", "unit": "frame"})["id"]
        api.upload(project_id, {f"{number}.jpg": noise(number) for number in range(20)})
        api.wait_for_import(project_id)

        print(f"Middleware: {middleware_us(store):.0f} µs a request")
        keyed = ({"Idempotency-Key": uuid.uuid4().hex} for _ in range(ROUNDS))
        pairs = [(batch_ms(api, project_id), batch_ms(api, project_id, **key)) for key in keyed]
        without, with_key = np.median(pairs, axis=0)
        print(f"A batch: {without:.1f} ms, and {with_key:.1f} ms with an Idempotency-Key")
        sign_in_together(server, store, project_id, options.people)


if __name__ == "__main__":
    main()
