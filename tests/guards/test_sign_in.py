import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import delete, func, select, update

from nearplane.accounts import attempts
from nearplane.accounts.tables import AttemptCount
from nearplane.errors import TooManyAttemptsError
from tests.service.stage import OWN_PAGE


def new_login(api):
    login = {"username": uuid.uuid4().hex, "password": "a long password"}
    api.post("/users", json=login).raise_for_status()
    return login


def sign_in(api, login, **headers):
    return api.post("/session", json=login, headers=OWN_PAGE | headers)


def attempt(store, name, address):
    try:
        with store.database.write() as session:
            attempts.count(session, name, address)
    except TooManyAttemptsError:
        return False
    return True


def test_attempts_on_a_name_are_counted_over_all_processes(new_api):
    one, other = new_api(), new_api()
    login = new_login(one)
    with ThreadPoolExecutor(8) as threads:
        tries = [
            (api.store, login["username"].upper(), f"10.0.0.{n}")
            for n in range(20)
            for api in (one, other)
        ]
        assert sum(threads.map(lambda given: attempt(*given), tries)) == 10
    refused = sign_in(other, login)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")

    with one.store.database.write() as session:
        session.execute(update(AttemptCount).values(ends_at=AttemptCount.ends_at - 61))
    assert sign_in(other, login).status_code == 200
    with one.store.database.read() as session:
        assert session.scalar(select(func.sum(AttemptCount.attempts))) == 0


@pytest.mark.parametrize(
    ("address", "same"), [("10.1.0.1", "::ffff:10.1.0.1"), ("2001:db8::1", "2001:db8::2")]
)
def test_an_address_has_three_tries_for_each_of_200_people(new_api, address, same):
    """The addresses stand only in a header, from a proxy on loopback."""
    api = new_api()
    login = new_login(api)
    with api.store.database.write() as session:
        session.execute(delete(AttemptCount))
        attempts.count(session, "someone", address)
        session.execute(update(AttemptCount).values(attempts=599))
    behind = {"X-Forwarded-For": f"10.9.9.9, {same}"}  # The first is the client's own claim.
    assert sign_in(api, login, **behind).status_code == 200
    assert sign_in(api, login | {"password": "wrong"}, **behind).status_code == 401
    assert "from your address" in sign_in(api, login, **behind).json()["detail"]
    assert sign_in(new_api("10.2.0.1"), login, **behind).status_code == 200  # That is no proxy.
