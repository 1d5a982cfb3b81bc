"""Two API processes and two workers on PostgreSQL and S3. They share no folder."""

import io
import itertools
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import create_engine, text

from nearplane.outages import OutageError
from nearplane.storage.files import Storage
from tests.support.cluster import Cluster
from tests.support.damage import cut_off
from tests.support.media import counting_video, noise
from tests.support.server import run_cli, wait_for
from tests.support.team import Team

_numbers = itertools.count()


@pytest.fixture(scope="module")
def cluster(with_postgres_and_s3, tmp_path_factory):
    env = {"NEARPLANE_WORKER_TIMEOUT_S": "8", "NEARPLANE_WORKER_THREADS": "1"}
    with Cluster(tmp_path_factory.mktemp("cluster"), env=env) as running:
        yield running
        for process in (*running.servers, *running.workers):
            assert "Traceback" not in process.output, process.output
            assert running.s3.secret not in process.output


@pytest.fixture
def api(cluster):
    wait_for(lambda: len(column(cluster, "SELECT id FROM workers")) == 2, "both workers")
    return cluster.servers[0].api


def column(cluster, query):
    engine = create_engine(cluster.postgres.url)
    with engine.connect() as connection:
        values = connection.scalars(text(query)).all()
    engine.dispose()
    return values


def pictures(count):
    return {f"{n}.jpg": noise(n) for n in itertools.islice(_numbers, count)}


def new_project(api, count):
    body = {"name": f"project {next(_numbers)}", "unit": "frame", "labels": ["cat", "dog"]}
    project_id = api.call("POST", "/projects", body)["id"]
    api.upload(project_id, pictures(count))
    api.wait_for_import(project_id)
    return project_id


def worker_of(cluster, query):
    (worker_id,) = wait_for(lambda: column(cluster, query), query)
    return next(it for it in cluster.workers if (it.data / "worker.id").read_text() == worker_id)


def test_what_one_machine_receives_every_other_serves(cluster, api, tmp_path):
    other, project_id = cluster.servers[1].api, new_project(api, 3)
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("inside.jpg", noise(next(_numbers)))
    clip = counting_video(tmp_path / "clip.mp4", 50).read_bytes()
    api.upload(project_id, {"more.zip": archive.getvalue(), "clip.mp4": clip})
    assert other.wait_for_import(project_id)["counts"]["ready"] == 6
    frames = {task["frame"]["name"]: task["frame"] for task in other.batch(project_id, 9)["tasks"]}
    assert len(frames) == 6
    for frame in frames.values():
        assert other.get(frame["image_url"].removeprefix("/api/v1")).content.startswith(b"\xff\xd8")
    assert other.get(f"/frames/{frames['clip.mp4/000000.jpg']['id']}/clip").is_success


def test_leases_are_exclusive_and_every_process_has_the_newest_model(cluster, api):
    project_id, apis = new_project(api, 120), [server.api for server in cluster.servers]
    with ThreadPoolExecutor(20) as threads:
        batches = threads.map(lambda n: apis[n % 2].batch(project_id, 5)["tasks"], range(20))
        tasks = [task for batch in batches for task in batch]
    assert len({task["frame"]["id"] for task in tasks}) == 100
    for number, task in enumerate(tasks[:30]):
        apis[number % 2].answer(task, [{"label": "cat"}] if number % 3 else [])
    version = api.wait_for_training(project_id)["model_version"]
    assert (
        [each.batch(project_id, 1)["model_version"] for each in apis]
        == [version, version]
        != [0, 0]
    )
    first, second = (
        each.all_items(f"/projects/{project_id}/predictions", label="cat") for each in apis
    )
    assert first == second


def test_workers_share_an_import_and_take_over_from_a_dead_one(cluster, api):
    project_id = new_project(api, 20)
    api.upload(project_id, pictures(300))
    sharing = "SELECT DISTINCT worker_id FROM claims WHERE ticket IS NOT NULL"
    wait_for(lambda: len(column(cluster, sharing)) == 2, "both workers to take a share")
    lead = worker_of(
        cluster, "SELECT executor_id FROM dbos.workflow_status WHERE status = 'PENDING'"
    )
    lead.kill()
    assert api.wait_for_import(project_id)["counts"]["ready"] == 320
    lead.start()
    leased = [task["frame"]["id"] for _ in range(4) for task in api.batch(project_id, 100)["tasks"]]
    assert len(set(leased)) == len(leased) == 320


def test_a_worker_that_only_seemed_dead_stops_when_it_wakes(cluster, api):
    project_id = new_project(api, 150)
    keeper = f"SELECT worker_id FROM claims WHERE kind = 'project' AND item_id = {project_id}"
    with Team(cluster.servers, project_id, upload_every_s=0, pause_s=1) as team:
        team.wait_for_answers()
        frozen = worker_of(cluster, keeper)
        (child := frozen.child()).suspend()
        wait_for(lambda: len(column(cluster, "SELECT id FROM workers")) == 1, "its retirement")
        version = api.project(project_id)["model_version"]
        wait_for(lambda: api.project(project_id)["model_version"] > version, "the next model")
        child.resume()
        wait_for(lambda: "has been taken over" in frozen.output, "it to stop")
    team.check(api)


def test_a_database_restart_and_a_storage_outage_lose_nothing(cluster, api):
    project_id = new_project(api, 100)
    with Team(cluster.servers, project_id, pause_s=1) as team:
        team.wait_for_answers()
        cluster.postgres.stop()
        try:
            team.wait_for_refusal("The database is not available")
        finally:
            cluster.postgres.start()
        team.wait_for_answers()
        cluster.s3.kill()
        try:
            team.wait_for_refusal("The storage is not available")
            team.wait_for_answers()
        finally:
            cluster.s3.start()
    team.check(api)


def test_a_machine_s_cut_off_copy_is_fetched_again(cluster, api):
    project_id, server = new_project(api, 30), cluster.servers[1]
    assert server.api.batch(project_id, 1)["tasks"]
    server.kill()
    for file in (server.data / "vectors").rglob("index.bin"):
        cut_off(file)
    server.start()
    assert len(server.api.batch(project_id, 100)["tasks"]) == 29
    assert len(api.all_items(f"/projects/{project_id}/jobs")) == 1  # Nothing was rebuilt.


def test_a_database_never_meets_another_s_files(cluster, api, tmp_path):
    for env, cause in (
        ({"NEARPLANE_DATABASE_URL": cluster.postgres.url}, "files are not in"),
        (cluster.s3.env(), "files of another database"),
    ):
        refused = run_cli("worker", "--data", tmp_path / cause, env=env)
        assert (refused.returncode, cause in refused.stderr) == (1, True), refused.stderr


def test_wrong_keys_are_named_as_the_cause(cluster, tmp_path):
    storage = Storage(cluster.s3.settings(tmp_path, secret_access_key="wrong"))
    with pytest.raises(OutageError, match="refuses nearplane's keys"):
        storage.get("installation")


def test_the_health_check_sees_a_worker(cluster, api):
    worker = cluster.workers[0]
    assert (
        "Workers in all: 2"
        in run_cli("worker", "--check", "--data", worker.data, env=worker.env).stdout
    )
