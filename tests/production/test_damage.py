"""Files that are cut off, moved or swapped: a clear error or a rebuild, and then recovery."""

import errno
import shutil

import pytest
from safetensors.numpy import load_file, save_file
from sqlalchemy import select, text
from sqlalchemy.exc import OperationalError

from nearplane.errors import ConflictError, NotFoundError, UnavailableError
from nearplane.learning.encoder import Encoder
from nearplane.media.relocating import follow_moved_files
from nearplane.media.scanning import scan
from nearplane.media.service import import_paths
from nearplane.media.tables import Frame, Source
from nearplane.outages import outage_of
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.projects.tables import Project
from nearplane.settings import Settings
from nearplane.store import open_store
from nearplane.vision import runners, weights
from tests.support.damage import cut_off
from tests.support.importing import read_some
from tests.support.media import counting_video, noise
from tests.support.s3 import free_ports
from tests.support.server import Server, run_cli, wait_for
from tests.support.team import Team

BACKBONE = Settings().backbone


def store_with_project(data, **settings):
    store = open_store(Settings(data=data, **settings))
    with store.database.write() as session:
        create_project(session, store.settings, NewProject(name="test", unit="frame"))
    return store


@pytest.mark.parametrize(
    ("unit", "file", "lost"), [("frame", "segment", 2), ("region", "index", 24)]
)
def test_cut_off_vectors_are_rebuilt(tmp_path, unit, file, lost):
    options = ("--project", "p", "--unit", unit, "--label", "cat", "--label", "dog")
    with Server(tmp_path / "data", *options) as server:
        for numbers in (range(24), range(24, 26)):  # The last two join without a refit.
            server.api.upload(1, {f"{n}.jpg": noise(n) for n in numbers})
            server.api.wait_for_import(1)
        with Team([server], 1, people=1, upload_every_s=0, unit=unit) as team:
            team.wait_for_answers(10)
        version = server.api.wait_for_training(1)["model_version"]
        server.kill()
        files = (server.data / "vectors").rglob(f"{file}*.*")
        cut_off(max(files, key=lambda path: path.stat().st_mtime_ns))

        server.start()
        wait_for(lambda: len(server.api.all_items("/projects/1/jobs")) == 3, "the rebuild")
        jobs = server.api.all_items("/projects/1/jobs")
        (rebuild,) = (job for job in jobs if job["title"] == "Rebuilding the index")
        assert rebuild["frames_expected"] == lost
        team.check(server.api)
        assert server.api.project(1)["model_version"] > version
        assert len(server.api.batch(1, 100)["tasks"]) == 26 - len(team.answers)


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_an_import_follows_its_folder_to_a_new_place(tmp_path, leaves_a_mount_point):
    (old := tmp_path / "old").mkdir()
    for number in range(70):
        (old / f"{number}.jpg").write_bytes(noise(number))
    counting_video(old / "clip.mp4", 100)
    store = store_with_project(tmp_path / "data")

    def begin(folder):
        with store.database.write() as session:
            job = import_paths(session, 1, [folder], 25, confined=False)
        follow_moved_files(store, job)
        scan(store, job)
        return job

    first = begin(old)
    read_some(store, first)
    new = shutil.copytree(old, tmp_path / "new", copy_function=shutil.copy)  # With new times.
    shutil.rmtree(old)
    if leaves_a_mount_point:
        old.mkdir()
    with pytest.raises(NotFoundError, match="old has gone"):
        read_some(store, first)
    assert not read_some(store, begin(new))
    while read_some(store, first):
        pass
    with store.database.read() as session:
        sources = session.scalars(select(Source)).all()
        assert len(set(session.scalars(select(Frame.name)))) == 170
    assert [(it.state, it.path) for it in sources] == [
        ("imported", bytes(new / it.name)) for it in sources
    ]


def test_other_weights_under_the_same_name_are_refused(tmp_path):
    model = shutil.copytree(weights.find_model(BACKBONE), tmp_path / "model")
    store = store_with_project(tmp_path / "data", backbone=str(model))

    def backbone_with_setting(name):
        weights.weights_digest.cache_clear()
        with store.database.read() as session:
            project = session.get_one(Project, 1)
        return Encoder(open_store(Settings(data=tmp_path / "data", backbone=name))).backbone(
            project
        )

    backbone_with_setting("no such model")  # A project keeps the backbone that it was made with.
    tensors = load_file(model / "model.safetensors")
    tensors["embeddings.cls_token"] += 1
    save_file(tensors, model / "model.safetensors")
    with pytest.raises(ConflictError, match="cannot mix"):
        backbone_with_setting(str(model))


def test_models_can_be_carried_to_a_machine_without_a_hub(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    offline = {
        "HF_HUB_CACHE": str(tmp_path / "empty"),
        "HF_ENDPOINT": f"http://127.0.0.1:{free_ports(1)[0]}",
        "HF_HUB_ETAG_TIMEOUT": str(50 * 365 * 24 * 3600),
        "NO_PROXY": "*",
    }
    refused = run_cli("fetch-models", "--out", tmp_path / "none", env=offline)
    assert refused.returncode == 1
    assert "cannot be downloaded (ConnectError)" in refused.stderr

    assert run_cli("fetch-models", "--out", tmp_path / "models").returncode == 0
    offline["NEARPLANE_MODELS"] = str(tmp_path / "models")
    offline["HF_HOME"] = weights.huggingface_hub.constants.HF_HOME  # It has the conversions.
    offline["HOME"] = offline["XDG_CACHE_HOME"] = str(tmp_path / "home")
    (tmp_path / "home").mkdir()
    (tmp_path / "0.jpg").write_bytes(noise(0))
    done = run_cli(
        "import", tmp_path / "0.jpg", "--data", tmp_path / "data", "--project", "p", env=offline
    )
    assert "1 frames imported" in done.stdout, done.stderr
    assert not list(tmp_path.glob("home/**/deviceid")), "ONNX Runtime's telemetry was on"


def test_a_cut_off_model_is_named_and_a_cut_off_conversion_is_redone(tmp_path, monkeypatch):
    monkeypatch.setattr(weights.huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    model = shutil.copytree(weights.find_model(BACKBONE), tmp_path / "model")
    conversions = iter([b"the first", b"the second"])
    monkeypatch.setattr(runners, "_convert", lambda *_: {"whole": next(conversions)})

    def converted():
        return runners.converted(model, "dino_graph", ["whole"])["whole"].read_bytes()

    assert converted() == converted() == b"the first"
    cut_off(next(tmp_path.rglob("*.onnx")))
    assert converted() == converted() == b"the second"
    cut_off(model / "model.safetensors")
    with pytest.raises(UnavailableError, match=r"model\.safetensors is missing or cut off"):
        weights.find_model(str(model))


def test_a_full_disk_is_an_outage_and_a_mistaken_query_is_not(tmp_path):
    def outage_from(*statements):
        database = open_store(Settings(data=tmp_path)).database
        with pytest.raises(OperationalError) as raised, database.write() as session:
            [session.execute(text(statement)) for statement in statements]
        return outage_of(raised.value)

    grow = "CREATE TABLE large AS SELECT zeroblob(1000000)"
    assert outage_from("PRAGMA max_page_count = 1", grow).status == 507
    assert outage_of(OSError(errno.ENOSPC, "No space left on device")).status == 507
    assert outage_from("SELECT missing FROM projects") is None
