"""Health checks and metrics. They lie at the root, where probes and scrapers look."""

import hmac
import shutil
from collections.abc import Iterator
from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from nearplane.accounts import credentials
from nearplane.accounts.access import Bearer
from nearplane.errors import ForbiddenError, NotSignedInError
from nearplane.monitoring.figures import stored_figures
from nearplane.projects.tables import Project
from nearplane.store import Store
from nearplane.web.common import StoreDep

router = APIRouter(tags=["Health"])
HEALTH_PATHS = ("/healthz", "/readyz")


@router.get("/healthz")
async def health() -> dict[str, str]:
    """Whether the process is alive. It asks nothing of the database."""
    return {"status": "ok"}


@router.get("/readyz")
def readiness(store: StoreDep) -> dict[str, str]:
    """Whether it can serve people: 503 while the database does not answer."""
    with store.database.read() as session:
        session.scalar(select(Project.id).limit(1))
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(store: StoreDep, bearer: Bearer) -> Response:
    """For Prometheus. It takes the operator's metrics token, or an admin's token."""
    _check_token(store, bearer.credentials if bearer else "")
    return Response(generate_latest(_Everything(store)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _check_token(store: Store, token: str) -> None:
    own = store.settings.metrics_token
    if own and hmac.compare_digest(token.encode(), own.encode()):
        return
    with store.database.read() as session:
        (user,) = credentials.owners(session, "token", [token])
    if user is None:
        raise NotSignedInError("Send NEARPLANE_METRICS_TOKEN as `Authorization: Bearer TOKEN`")
    if user.role != "admin":
        raise ForbiddenError("Only an admin may do this")


class _Everything(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        yield from REGISTRY.collect()
        figures = None
        with suppress(SQLAlchemyError), self._store.database.read() as session:
            figures = list(stored_figures(session, self._store.settings))
        yield from figures or []
        yield GaugeMetricFamily("nearplane_database_up", "1 if it answered", figures is not None)
        free = shutil.disk_usage(self._store.settings.data).free
        yield GaugeMetricFamily("nearplane_disk_free_bytes", "Room in the data folder", free)
