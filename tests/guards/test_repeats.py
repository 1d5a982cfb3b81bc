import uuid
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import func, select, update

from nearplane.web.tables import KeptReply
from tests.support.media import noise


def two_apis(new_api):
    one, other = new_api(), new_api()
    other.headers = one.headers
    return one, other


def create(api, key, name=None):
    body = {"name": name or uuid.uuid4().hex, "unit": "frame"}
    return api.post("/projects", json=body, headers={"Idempotency-Key": key})


def test_a_repeat_that_reaches_another_process_gets_the_first_reply(new_api):
    one, other = two_apis(new_api)
    with ThreadPoolExecutor(6) as threads:
        replies = list(threads.map(lambda api: create(api, "a").json(), [one, other] * 3))
    assert replies == replies[:1] * 6

    project, before = f"/projects/{replies[0]['id']}", set(one.store.uploads.iterdir())
    upload = {"files": {"files": ("a.jpg", noise(0))}, "headers": {"Idempotency-Key": "a"}}
    first, second = (api.post(f"{project}/media", **upload).json() for api in (one, other))
    assert [first] == [second] == one.get(f"{project}/jobs").json()["items"]
    assert len(set(one.store.uploads.iterdir()) - before) == 1


def test_only_a_success_is_repeated_and_only_for_a_while(new_api):
    api = new_api()
    taken = create(api, "first").json()["name"]
    assert create(api, "second", taken).status_code == 409
    assert create(api, "second").status_code == 201
    with api.store.database.write() as session:
        session.execute(update(KeptReply).values(expires_at=0))
    assert create(api, "first").json()["name"] != taken


def test_old_replies_are_cleared_away(new_api):
    api = new_api()
    create(api, "old")
    with api.store.database.write() as session:
        session.execute(update(KeptReply).values(expires_at=0))

    def are_left():
        with api.store.database.read() as session:
            return session.scalar(select(func.count()).where(KeptReply.expires_at == 0))

    assert any(create(api, str(key)) and not are_left() for key in range(500))
