import sqlalchemy as sa

from tests.service.crowds import YES, configure, exported, frames_of, make_gold, people, work
from tests.support.media import counting_video, noise
from tests.support.server import wait_for


def cats(task):
    return YES if task["frame"]["name"].startswith("cat") else []


def test_the_gallery_the_leases_and_the_threshold(api, new_project, new_annotator, photo_files):
    project_id = new_project(photo_files)
    base, person = f"/projects/{project_id}", new_annotator(project_id)

    def gallery(**wanted):
        return api.all_items(f"{base}/gallery", limit=50, **wanted)

    def shown(**wanted):
        return [item["frame"]["id"] for item in gallery(**wanted)]

    everything = {item["frame"]["name"]: item for item in gallery()}
    assert len(everything) == len(photo_files)
    assert api.get(f"{base}/gallery?order=highest").status_code == 409
    first = [everything[name]["frame"]["id"] for name in ("cat/000.jpg", "cup/000.jpg")]
    api.call("POST", f"{base}/queue", {"frame_ids": first})
    assert frames_of(work(person, project_id, cats, size=2)) == set(first)
    api.wait_for_training(project_id)
    assert (shown(state="positive"), shown(state="empty")) == ([first[0]], [first[1]])
    assert set(shown(person=person.user["id"])) == set(shown(state="labeled")) == set(first)
    assert len(shown(state="unlabeled")) == len(photo_files) - 2
    first_page = api.call("GET", f"{base}/gallery", params={"limit": 3, "snapshot": "one"})
    assert api.get(f"{base}/gallery?cursor={first_page['next_cursor']}").json()["total"] > 3
    assert shown(snapshot="one", cursor="999999999") == []
    assert shown(source=everything["cat/000.jpg"]["source_id"]) == [first[0]]
    scores = [item["score"] for item in gallery(order="highest")]
    assert scores == sorted(scores, reverse=True)
    assert len(shown(min_score=0)) == sum(score > 0 for score in scores)
    assert {item["frame"]["name"][:3] for item in gallery(similar_to=first[0])[:4]} == {"cat"}

    held = person.batch(project_id, 10)["tasks"]
    leases = api.call("GET", f"{base}/leases")["items"]
    assert frames_of(leases) == frames_of(held)
    near = [abs(lease["score"]) for lease in leases if lease["reason"] == "boundary"]
    assert max(near) < max(map(abs, scores))

    def half(task):  # Common enough for a small audit to measure.
        return YES if task["frame"]["name"] < "f" else []

    for _ in range(4):
        work(api, project_id, half, size=25)
        api.wait_for_curve(project_id)
    points = api.call("GET", f"{base}/precision-recall")["points"]
    thresholds, recalls = ([point[key] for point in points] for key in ("threshold", "recall"))
    assert (thresholds, recalls) == (sorted(thresholds, reverse=True), sorted(recalls))
    assert recalls[-1] == 1
    api.call("PATCH", f"{base}/labels", {"label": "important", "threshold": thresholds[0]})
    found = api.all_items(f"{base}/predictions")
    assert [each["chosen"] for each in found] == [each["score"] > thresholds[0] for each in found]
    newest = api.call("GET", f"{base}/models")["items"][0]
    assert (
        newest["average_precision"]
        == api.call("GET", f"{base}/curve")["labels"][0]["average_precision"]
    )

    api.call("POST", f"{base}/frames/remove", {"frame_ids": shown()[:15]})
    assert api.wait_for_curve(project_id)["audit"]["answered"] > 0


def test_removal_takes_all_that_was_derived_and_no_original(
    server, api, new_project, new_annotator, folder
):
    counting_video(folder / "clip.mp4", 100)
    for number in range(6):
        (folder / f"{number}.jpg").write_bytes(noise(number))
    originals = {path: path.read_bytes() for path in folder.iterdir()}

    def files():
        kept = (server.data / name for name in ("pictures", "uploads"))
        return {path for top in kept for path in top.rglob("*") if path.is_file()}

    files_before, project_id = files(), new_project({"6.jpg": noise(6)})
    base, person = f"/projects/{project_id}", new_annotator(project_id)

    def import_folder():
        api.call("POST", f"{base}/imports", {"path": str(folder)})
        return api.wait_for_import(project_id)["counts"]["frames"]

    assert import_folder() == 11
    work(person, project_id, lambda task: YES * (task["frame"]["name"] < "3"))
    (video,) = api.all_items(f"{base}/sources", kind="video")
    assert (video["name"], video["frames"], video["labeled"]) == ("clip.mp4", 4, 4)
    assert api.call("DELETE", f"/sources/{video['id']}") == {"frames": 4, "answers": 4}
    doomed = [f["id"] for f in api.all_items(f"{base}/frames") if f["name"] in ("0.jpg", "6.jpg")]
    api.call("POST", f"/frames/{doomed[0]}/accept", {"gold": True})
    api.call("POST", f"{base}/frames/remove", {"frame_ids": doomed})
    assert api.batch(project_id, 10)["status"] == "done"
    assert sorted(exported(api, project_id)) == [f"{number}.jpg" for number in range(1, 6)]
    assert api.wait_for_curve(project_id)
    assert len(api.all_items(f"{base}/predictions")) == import_folder() == 5
    wait_for(lambda: len(files() - files_before) == 5)
    report = people(api, project_id)[person.user["id"]]
    assert (report["answers"], report["active_s"]) == (11, 11)

    api.call(
        "POST",
        f"{base}/frames/remove",
        {"frame_ids": list(frames_of(api.all_items(f"{base}/gallery")))},
    )
    api.wait_for_curve(project_id)
    assert api.batch(project_id, 1)["status"] == "wait"
    api.upload(project_id, {"0.jpg": noise(0), "1.jpg": noise(1)})
    api.wait_for_import(project_id)
    assert len(make_gold(api, project_id, 5)) == 2
    configure(api, project_id, overlap=2)
    api.call("POST", f"{base}/invites", {})
    api.wait_for_curve(project_id)

    assert api.delete(base, params={"name": "another"}).status_code == 422
    api.call("DELETE", base, params={"name": api.project(project_id)["name"]})
    assert api.get(base).status_code == 404
    wait_for(lambda: files() <= files_before)
    assert {path: path.read_bytes() for path in folder.iterdir()} == originals
    url = server.environment.get(
        "NEARPLANE_DATABASE_URL", f"sqlite:///{server.data}/nearplane.sqlite"
    )
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        (schema := sa.MetaData()).reflect(connection)
        for table in (each for each in schema.tables.values() if "project_id" in each.c):
            assert not connection.execute(sa.select(table).filter_by(project_id=project_id)).all()
