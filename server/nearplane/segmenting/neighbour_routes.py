from fastapi import APIRouter

from nearplane.accounts.access import Caller
from nearplane.errors import InvalidInputError
from nearplane.labeling import leases
from nearplane.labeling.batches import lease_frames
from nearplane.labeling.schemas import TaskView
from nearplane.learning.live import LiveProjectsDep
from nearplane.media.neighbours import neighbours
from nearplane.media.tables import Frame
from nearplane.projects.labels import Labels
from nearplane.segmenting.schemas import MAX_TRACKED_FRAMES, WantedNeighbours
from nearplane.web.common import Id, Page, StoreDep

router = APIRouter(tags=["Masks"])


@router.post("/tasks/{task_id}/neighbours")
def lease_neighbours(
    task_id: Id, body: WantedNeighbours, user: Caller, store: StoreDep, projects: LiveProjectsDep
) -> Page[TaskView]:
    """Leases frames near the task's in its video, to be answered with tracked masks.

    Those that are answered, leased or kept for measuring accuracy are left out.
    """
    with store.database.read() as session:
        project, task = leases.own_task(session, user, task_id, lock=False)
        frame = session.get_one(Frame, task.frame_id)
        ways = (MAX_TRACKED_FRAMES, -MAX_TRACKED_FRAMES)
        near = {each.id for way in ways for each in neighbours(session, frame, way)}
    if far := set(body.frame_ids) - near:
        raise InvalidInputError(
            f"Frame {min(far)} is not within {MAX_TRACKED_FRAMES} sampled frames of {frame.name}"
        )
    with projects.leasing(project.id, user) as (session, project, live):
        labels = Labels(session, project.id)
        label_ids = {labels.id_as_of(name, task.created_at) for name in body.labels}
        frame_ids = list(dict.fromkeys(body.frame_ids))
        tasks = lease_frames(session, project, live, user, frame_ids, label_ids)
        return Page(items=leases.task_views(session, tasks, labels))
