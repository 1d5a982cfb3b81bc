"""Keeps seed masks as good as what is known allows."""

from sqlalchemy import select, update

from nearplane.errors import NotFoundError
from nearplane.labeling.tables import Task
from nearplane.media.progress import project_progress
from nearplane.projects.service import lock_project
from nearplane.projects.tables import Project
from nearplane.seeding import lessons, reseeding, training
from nearplane.seeding.record import count_seeds
from nearplane.worker.turns import Urgency
from nearplane.worker.workshop import Workshop


def reseed_waiting_task(workshop: Workshop) -> None:
    waiting = reseeding.waiting_for_seeds().where(workshop.claims.keeps(Task.project_id))
    with workshop.store.database.read() as session:
        if (row := session.execute(waiting.limit(1)).first()) is None:
            return
        stale = reseeding.StaleSeed(*row)
        project = session.get_one(Project, stale.frame.project_id)
    try:
        with workshop.turns.take(Urgency.SOMEONE_IS_WAITING):
            reseeding.reseed(workshop.store, workshop.encoder, project, [stale], lambda: None)
    except NotFoundError:  # One lost picture must not hold up the tasks behind it.
        given_up = update(Task).filter_by(frame_id=stale.frame.id).values(wants_better_seed=False)
        with workshop.store.database.write() as session:
            session.execute(given_up)


class SeedLearning:
    """Takes one step in each project in turn, until none has any left."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._counted: dict[int, int] = {}
        self._taught: dict[int, tuple[int, int]] = {}

    def __call__(self) -> None:
        kept = select(Project).where(self._workshop.claims.keeps(Project.id))
        busy = True
        while busy:
            with self._workshop.store.database.read() as session:
                projects = session.scalars(kept.filter_by(unit="region")).all()
            busy = True in [self._step(project) for project in projects]

    def _step(self, project: Project) -> bool:
        store, encoder, turns = self._workshop.store, self._workshop.encoder, self._workshop.turns
        self._count(project)
        with store.database.read() as session:
            vsn = training.newest_vsn(session, project.id)
            if (
                vsn is None
                or project.generation_id is None
                or project_progress(session, project.id)
            ):
                return False
            stale = reseeding.stale_in_pool(session, project, vsn)
        may_teach = self._taught.get(project.id) != (vsn.id, project.verdict_sequence)
        if not (stale or may_teach or training.has_outgrown(project, vsn)):
            return False
        with turns.take(Urgency.SEED_MASKS):
            if training.has_outgrown(project, vsn):
                training.train_vsn(store, encoder, project, lambda _share: turns.pause())
            elif not (may_teach and self._teach(project, vsn.id)):
                if not stale:
                    return False
                reseeding.reseed(store, encoder, project, stale, turns.pause)
        return True

    def _teach(self, project: Project, vsn_id: int) -> bool:
        workshop = self._workshop
        learner = workshop.learner(project.id)
        learner.catch_up()
        with workshop.store.database.read() as session:
            course = lessons.due_course(session, project.id, vsn_id, learner)
        if course is None:
            self._taught[project.id] = (vsn_id, project.verdict_sequence)
            return False
        important, pause = learner.importance_label, workshop.turns.pause
        lessons.teach_label(workshop.store, workshop.encoder, project, course, important, pause)
        return True

    def _count(self, project: Project) -> None:
        if self._counted.get(project.id, 0) != project.answer_count:
            with self._workshop.store.database.read() as session:
                record = count_seeds(session, project.id)
            with self._workshop.store.database.write() as session:
                lock_project(session, project.id)
                session.merge(record)
            self._counted[project.id] = project.answer_count
