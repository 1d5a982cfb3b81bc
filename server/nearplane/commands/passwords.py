"""Resets a password for whoever can open the data folder, beside a running server or not."""

import sys

import typer

from nearplane.accounts import service
from nearplane.accounts.passwords import hash_password
from nearplane.accounts.schemas import UserChange
from nearplane.errors import NotFoundError
from nearplane.settings import Settings
from nearplane.store import open_existing_store


def reset(settings: Settings, name: str) -> None:
    database = open_existing_store(settings).database
    with database.read() as session:
        if (user := service.find_user(session, name)) is None:
            raise NotFoundError(f"Nobody signs in as {name!r}")
    if sys.stdin.isatty():
        password = typer.prompt("New password", hide_input=True, confirmation_prompt=True)
    else:
        password = sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")
    UserChange(password=password)  # The same rules as in the browser.
    password_hash = hash_password(password)
    with database.write() as session:
        service.set_password(session, service.get_user(session, user.id), password_hash)
    note = "" if user.active else " The account is deactivated; an admin can reactivate it."
    print(f"The password of {user.username} is set, and their sign-ins have ended.{note}")
