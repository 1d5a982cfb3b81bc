from collections.abc import Iterator
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from nearplane.accounts.access import Admin, project_for
from nearplane.exchange.coco import coco_text
from nearplane.web.common import Id, StoreDep
from nearplane.web.downloads import download

router = APIRouter(tags=["Export"])


@router.get(
    "/projects/{project_id}/export",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/json": {}}}},
)
def export_labels(
    project_id: Id, admin: Admin, store: StoreDep, format: Literal["coco"] = "coco"
) -> StreamingResponse:
    """Every answered frame, with masks as compressed RLE. It holds nothing of the model's."""
    with store.database.read() as session:
        project = project_for(session, admin, project_id)

    def text() -> Iterator[str]:
        with store.database.read() as session:
            yield from coco_text(session, project)

    return download(text(), f"{project.name}.{format}.json", "application/json")
