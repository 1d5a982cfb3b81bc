"""`nearplane token`, with or without a running server."""

import sys

from nearplane.accounts.service import issue_command_line_token
from nearplane.settings import Settings
from nearplane.store import is_installed, open_store


def print_token(settings: Settings) -> None:
    is_new = not is_installed(settings)  # A script may take its token before the first start.
    with open_store(settings).database.write() as session:
        token = issue_command_line_token(session)
    if is_new:
        print(
            f"This token is for a new installation, with its data in {settings.data}. "
            "For a running server, give the same --data and settings as it has.",
            file=sys.stderr,
        )
    print(token)
