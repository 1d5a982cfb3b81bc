"""Takes secrets out of text that is to be logged.

Our own messages hold none. A library's error can: it may quote a URL, a row or a request.
"""

import os
import re

from nearplane.settings import Settings
from nearplane.store import database_url

_HIDDEN = "[hidden]"
_SECRET_VARIABLES = ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "PGPASSWORD", "HF_TOKEN")
_SHORTEST_HIDDEN_ANYWHERE = 6  # Hiding "db" in every word would spell the secret out.
_SHAPES = re.compile(
    r"""
      np_[\w-]{43}                          # A token, a sign-in cookie or the set-up secret
    | whsec_[\w+/=]+                        # A webhook's secret
    | (?<=\d-)[0-9a-f]{32}\b                # An invite's link
    | \b[0-9a-f]{64}\b                      # An invite's key, or a participant's signature
    | \$argon2[\w$=,+/]+                    # A password's hash
    | (?<=://)[^\s/]+(?=@)                  # A URL's name and password
    | (?<=[\w/]\?)[\w%.-]+=[^\s"']*         # A URL's query, which may be signed
    | (?<=[Bb]earer\ )[^\s"']+
    | (?<=password=)\S+
    | (?<=input_value=).*                   # What pydantic could not validate
    | (?<=Failing\ row\ contains\ ).*       # What PostgreSQL could not store
    """,
    re.VERBOSE,
)


class Redactor:
    def __init__(self, settings: Settings) -> None:
        known = [settings.metrics_token, *map(os.environ.get, _SECRET_VARIABLES)]
        known += [
            value.get_secret_value()
            for name, value in settings.storage_options.items()
            if re.search("secret|token", name, re.IGNORECASE)
        ]
        if settings.database_url:
            url = database_url(settings)
            known += [url.password, *url.normalized_query.get("password", ())]
        self._known = [it for it in known if it and len(it) >= _SHORTEST_HIDDEN_ANYWHERE]

    def __call__(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, _HIDDEN)
        return _SHAPES.sub(_HIDDEN, text)
