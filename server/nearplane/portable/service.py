"""Scores the pictures that a request brings along, and keeps none of them."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from sqlalchemy import delete, select

from nearplane.digests import sha256_of
from nearplane.errors import NotFoundError, UnavailableError, UnreadableMediaError
from nearplane.media.copies import copy_of_file
from nearplane.portable.applying import Rows, predict
from nearplane.portable.model import frame_key
from nearplane.portable.schemas import PicturePrediction, PictureView
from nearplane.portable.snapshot import current_model
from nearplane.portable.tables import PictureToScore
from nearplane.projects.service import lock_project, stored_project
from nearplane.store import Store

_WAIT_FOR_EACH_S = 60


def score_uploads(
    store: Store, project_id: int, label_id: int | None, uploads: Sequence[tuple[str, BinaryIO]]
) -> list[PicturePrediction]:
    asked: dict[int, PictureView] = {}
    try:
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, str(number)) for number in range(len(uploads))]
            for path, (_, content) in zip(paths, uploads, strict=True):
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
            digests = [sha256_of(path) for path in paths]
            with store.database.read() as session:
                project = stored_project(session, project_id)
                model = current_model(session, project, label_id, digests)
            model.backbone()  # It refuses if there is none.
            for (name, _), path, digest in zip(uploads, paths, digests, strict=True):
                try:
                    copy = copy_of_file(path)
                except UnreadableMediaError as error:
                    raise UnreadableMediaError(f"{name}: {error}") from None
                vsn_id = model.vsn_for(frame_key(digest, 0))
                row = PictureToScore(project_id=project_id, vsn_id=vsn_id, jpeg=copy.jpeg)
                with store.database.write() as session:
                    lock_project(session, project_id)
                    session.add(row)
                asked[row.id] = PictureView(name=name, width=copy.width, height=copy.height)
        return [
            prediction
            for row_id, picture in asked.items()
            for prediction in predict(model, picture, _rows(store, row_id, len(model.centre)))
        ]
    finally:
        with store.database.write() as session:
            session.execute(delete(PictureToScore).where(PictureToScore.id.in_(asked)))


def _rows(store: Store, row_id: int, width: int) -> Rows:
    reply = select(PictureToScore.error, PictureToScore.vectors, PictureToScore.candidates)
    deadline = time.monotonic() + _WAIT_FOR_EACH_S
    while time.monotonic() < deadline:
        with store.database.read() as session:
            if (found := session.execute(reply.filter_by(id=row_id)).first()) is None:
                raise NotFoundError("The project has been removed")
        if found.error:
            raise UnavailableError(found.error)
        if found.vectors:
            vectors = np.frombuffer(found.vectors, np.float32)
            return Rows(vectors.reshape(-1, width), found.candidates)
        time.sleep(0.02)
    raise UnavailableError("The worker is too busy to score the pictures. Try again soon.")
