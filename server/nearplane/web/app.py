"""Joins the features' routes into one application."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from nearplane.accounts import routes as account_routes
from nearplane.accounts import sign_in_routes
from nearplane.console import routes as console_routes
from nearplane.crowd import join_routes, people_routes, review_routes
from nearplane.exchange import routes as exchange_routes
from nearplane.instructions import routes as instruction_routes
from nearplane.labeling import routes as labeling_routes
from nearplane.learning import explore_routes
from nearplane.learning import routes as learning_routes
from nearplane.learning.live import LiveProjects
from nearplane.media import frame_routes
from nearplane.media import routes as media_routes
from nearplane.monitoring import routes as monitoring_routes
from nearplane.monitoring.traffic import Traffic
from nearplane.portable import routes as portable_routes
from nearplane.projects import routes as project_routes
from nearplane.seeding import routes as seeding_routes
from nearplane.segmenting import neighbour_routes
from nearplane.segmenting import routes as segmenting_routes
from nearplane.sources import routes as source_routes
from nearplane.store import Store
from nearplane.storyboards import naming_routes
from nearplane.storyboards import routes as storyboard_routes
from nearplane.web.common import API_PREFIX
from nearplane.web.guards import Guards
from nearplane.web.problems import PROBLEM_RESPONSES, Failures, add_problem_handlers
from nearplane.web.site import add_site
from nearplane.webhooks import routes as webhook_routes

_FEATURES = (
    labeling_routes,
    segmenting_routes,
    neighbour_routes,
    seeding_routes,
    instruction_routes,
    project_routes,
    media_routes,
    source_routes,
    frame_routes,
    learning_routes,
    portable_routes,
    webhook_routes,
    explore_routes,
    review_routes,
    people_routes,
    join_routes,
    console_routes,
    storyboard_routes,
    naming_routes,
    exchange_routes,
    account_routes,
    sign_in_routes,
)


def create_app(store: Store) -> FastAPI:
    app = bare_app()
    app.state.store = store
    app.state.live_projects = LiveProjects(store)
    app.state.stopping = threading.Event()
    # A request passes the last of these first.
    app.add_middleware(Failures)
    app.add_middleware(Guards, settings=store.settings)
    app.add_middleware(Traffic, log_requests=store.settings.log_requests)
    proxies = list(map(str, store.settings.trusted_proxies))
    app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=proxies)
    add_problem_handlers(app)
    add_site(app)
    return app


def bare_app() -> FastAPI:
    """The routes alone, which is all that the OpenAPI document needs."""
    app = FastAPI(
        title="nearplane",
        version=version("nearplane"),
        summary="Ask for the frames worth labelling, answer them, and watch the model learn.",
        docs_url=None,  # FastAPI's own pages load from a CDN; the web UI bundles /docs.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        lifespan=_keep_projects_loaded,
    )
    for feature in _FEATURES:
        app.include_router(feature.router, prefix=API_PREFIX, responses=PROBLEM_RESPONSES)
    app.include_router(monitoring_routes.router)
    return app


@asynccontextmanager
async def _keep_projects_loaded(app: FastAPI) -> AsyncIterator[None]:
    loader = threading.Thread(
        target=app.state.live_projects.keep_fresh, args=(app.state.stopping,), daemon=True
    )
    loader.start()
    yield
    app.state.stopping.set()
    loader.join()
