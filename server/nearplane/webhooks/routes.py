"""An admin's calls to add webhooks and to follow their deliveries."""

import time
from typing import get_args

from fastapi import APIRouter, Depends
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from nearplane.accounts.access import Admin, project_for, require_admin
from nearplane.errors import ConflictError, InvalidInputError, NotFoundError
from nearplane.projects.service import stored_project
from nearplane.web.common import Cursor, Id, Limit, Page, StoreDep, page_of, paged
from nearplane.webhooks.events import first_look, queue
from nearplane.webhooks.schemas import CreatedWebhook, DeliveryView, NewWebhook, WebhookView
from nearplane.webhooks.sending import check_address
from nearplane.webhooks.signatures import new_secret
from nearplane.webhooks.tables import Delivery, Event, Webhook

router = APIRouter(tags=["Webhooks"], dependencies=[Depends(require_admin)])

MAX_WEBHOOKS = 20


@router.get("/projects/{project_id}/webhooks")
def list_webhooks(project_id: Id, admin: Admin, store: StoreDep) -> Page[WebhookView]:
    with store.database.read() as session:
        webhooks = _of_project(session, project_for(session, admin, project_id).id)
        return Page(items=[_view(session, webhook) for webhook in webhooks])


@router.post("/projects/{project_id}/webhooks", status_code=201)
def create_webhook(
    project_id: Id, body: NewWebhook, admin: Admin, store: StoreDep
) -> CreatedWebhook:
    """From now on, each of the events is posted to the address, signed with the secret."""
    usual = [event for event in get_args(Event) if body.target or event != "target.reached"]
    events = list(dict.fromkeys(body.events or usual))
    if ("target.reached" in events) != (body.target is not None):
        raise InvalidInputError("The event `target.reached` and a `target` go together")
    check_address(store.settings, url := body.url.strip())
    with store.database.write() as session:
        project = project_for(session, admin, project_id, lock=True)
        if len(_of_project(session, project.id)) >= MAX_WEBHOOKS:
            raise ConflictError(f"A project has at most {MAX_WEBHOOKS} webhooks")
        webhook = Webhook(
            project_id=project.id, url=url, secret=new_secret(), events=events, target=body.target
        )
        webhook.seen = first_look(session, project, webhook)
        session.add(webhook)
        session.flush()
        return CreatedWebhook.model_validate(webhook)


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(webhook_id: Id, store: StoreDep) -> None:
    """Its pending deliveries go too."""
    with store.database.write() as session:
        webhook = _webhook(session, webhook_id, lock=True)
        session.execute(delete(Delivery).filter_by(webhook_id=webhook.id))
        session.delete(webhook)


@router.post("/webhooks/{webhook_id}/ping", status_code=202)
def ping_webhook(webhook_id: Id, store: StoreDep) -> DeliveryView:
    """Sends an event of the type `ping`, to try the receiver."""
    with store.database.write() as session:
        webhook = _webhook(session, webhook_id, lock=True)
        project = stored_project(session, webhook.project_id)
        return DeliveryView.model_validate(queue(session, project, webhook, "ping", {}))


@router.get("/webhooks/{webhook_id}/deliveries")
def list_deliveries(
    webhook_id: Id, store: StoreDep, cursor: Cursor = None, limit: Limit = 50
) -> Page[DeliveryView]:
    """Newest first, from the last 30 days."""
    own = select(Delivery).filter_by(webhook_id=webhook_id)
    query = paged(own, Delivery.id, cursor, limit, newest_first=True)
    with store.database.read() as session:
        _webhook(session, webhook_id, lock=False)
        views = [DeliveryView.model_validate(delivery) for delivery in session.scalars(query)]
    return page_of(views, limit, lambda view: view.id)


@router.post("/deliveries/{delivery_id}/retry", status_code=202)
def retry_delivery(delivery_id: Id, store: StoreDep) -> DeliveryView:
    """Sends it again now, under the same `webhook-id`."""
    with store.database.write() as session:
        if (delivery := session.get(Delivery, delivery_id, with_for_update=True)) is None:
            raise NotFoundError(f"There is no delivery {delivery_id}")
        delivery.state, delivery.due_at = "pending", time.time()
        return DeliveryView.model_validate(delivery)


def _of_project(session: Session, project_id: int) -> list[Webhook]:
    own = select(Webhook).filter_by(project_id=project_id)
    return list(session.scalars(own.order_by(Webhook.id)))


def _webhook(session: Session, webhook_id: int, *, lock: bool) -> Webhook:
    if (webhook := session.get(Webhook, webhook_id, with_for_update=lock or None)) is None:
        raise NotFoundError(f"There is no webhook {webhook_id}")
    return webhook


def _view(session: Session, webhook: Webhook) -> WebhookView:
    view = WebhookView.model_validate(webhook)
    newest = select(Delivery).filter_by(webhook_id=webhook.id).order_by(Delivery.id.desc())
    if delivery := session.scalar(newest.limit(1)):
        view.last_delivery = DeliveryView.model_validate(delivery)
    return view
