import numpy as np

from nearplane.active.judgement import JudgedObject, Judgement
from nearplane.labeling.tables import Verdict
from nearplane.learning.encoder import Encoder
from nearplane.learning.judgements import ChangedVerdict, judge, judge_all
from nearplane.media.pictures import save_picture
from nearplane.media.tables import Frame
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import open_store
from nearplane.vision.candidates import Candidates
from tests.support.media import noise


def test_an_object_whose_picture_is_lost_still_counts_but_has_no_place(tmp_path):
    encoder = Encoder(open_store(Settings(data=tmp_path)))
    frame = Frame(id=1, source_id=1, index_in_source=0, unchanged_since=0, name="lost.jpg")
    drawn = {"label_id": 7, "importance": 2, "mask": None, "box": [0, 0, 5, 5]}
    verdict = Verdict(frame_id=1, label_ids=[7], objects=[drawn])
    changed, kept = ChangedVerdict(verdict, frame, None, "train", b"candidates", None), []
    [judged] = judge(encoder, Project(backbone={}), changed, kept.append).objects
    assert (judged.label_id, judged.vector, kept) == (7, None, [])


def test_with_ample_vectors_a_long_round_encodes_only_a_few_frames(tmp_path):
    store = open_store(Settings(data=tmp_path))
    save_picture(store, 1, 0, noise(0, (64, 64)))
    with store.database.write() as session:
        project = create_project(session, store.settings, NewProject(name="boxes"))
    frame = Frame(source_id=1, index_in_source=0, unchanged_since=0, width=64, height=64)
    candidates = Candidates(np.ones((1, 16, 16), bool)).to_bytes()

    def change(label_id, role="train"):
        drawn = {"label_id": label_id, "importance": 2, "mask": None, "box": [0, 0, 32, 64]}
        verdict = Verdict(frame_id=1, label_ids=[label_id], objects=[drawn])
        return ChangedVerdict(verdict, frame, None, role, candidates, None)

    earlier = [Judgement(0, frozenset([7]), (JudgedObject(7, 2, np.ones(3)),) * 256)]
    changes = [change(8, "audit"), *[change(7)] * 20, change(8)]
    judged = [j.objects[0] for j in judge_all(Encoder(store), project, changes, earlier, id)]
    assert [each.vector is not None for each in judged] == [False, *[True] * 2, *[False] * 18, True]
    assert [each.iou.tolist() for each in judged] == [[0.5]] * 22
