from nearplane.labeling.tables import Verdict
from nearplane.learning.encoder import Encoder
from nearplane.learning.judgements import ChangedVerdict, judge
from nearplane.media.tables import Frame
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import open_store


def test_an_object_whose_picture_is_lost_still_counts_but_has_no_place(tmp_path):
    encoder = Encoder(open_store(Settings(data=tmp_path)))
    frame = Frame(id=1, source_id=1, index_in_source=0, unchanged_since=0, name="lost.jpg")
    drawn = {"label_id": 7, "importance": 2, "mask": None, "box": [0, 0, 5, 5]}
    verdict = Verdict(frame_id=1, label_ids=[7], objects=[drawn])
    changed, kept = ChangedVerdict(verdict, frame, None, "train", b"candidates", None), []
    [judged] = judge(encoder, Project(backbone={}), changed, kept.append).objects
    assert (judged.label_id, judged.vector, kept) == (7, None, [])
