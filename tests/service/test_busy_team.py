"""Many people at once, while the worker writes too."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.service.crowds import rightly
from tests.support.media import noise


def test_20_people_submit_during_an_import_and_a_retrain(server, api, new_project, new_annotator):
    project_id = new_project(60)
    people = [new_annotator(project_id) for _ in range(20)]
    is_over = threading.Event()

    def submit(person):
        """Once the frames run out, corrections keep the writes coming."""
        tasks = []
        while not is_over.wait(0.5):  # On a busy machine the worker needs a share too.
            tasks += person.batch(project_id, 1)["tasks"]
            for task in tasks[-1:]:
                person.answer(task, [{"label": "important", "description": "a slip"}])
                person.answer(task, rightly(task))
        return [task["frame"]["id"] for task in tasks]

    with ThreadPoolExecutor(20) as threads:
        work = [threads.submit(submit, person) for person in people]
        try:
            api.upload(project_id, {f"{number}.jpg": noise(number) for number in range(60, 90)})
            api.wait_until(
                project_id, lambda now: now["model_version"] > 1 and not now["importing"]
            )
        finally:
            is_over.set()
    answered = [frame_id for each in work for frame_id in each.result()]
    counts = api.project(project_id)["counts"]
    assert (counts["ready"], counts["failed"]) == (90, 0)
    assert counts["labeled"] == len(answered) == len(set(answered))
    assert "database is locked" not in server.output


def test_a_removed_member_or_a_revoked_token_can_neither_lease_nor_answer(
    api, new_project, new_annotator
):
    project_id = new_project(2)
    person = new_annotator(project_id)
    (task,) = person.batch(project_id, 1)["tasks"]

    def statuses():
        batch = person.post(f"/projects/{project_id}/batches", json={})
        answer = person.put(f"/tasks/{task['id']}/answer", json={"objects": []})
        return batch.status_code, answer.status_code

    api.call("PATCH", f"/users/{person.user['id']}", {"project_ids": []})
    assert statuses() == (404, 404)
    api.call("DELETE", f"/tokens/{max(token['id'] for token in api.all_items('/tokens'))}")
    assert statuses() == (401, 401)
