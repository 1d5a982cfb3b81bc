"""Requests that a careless or curious client could send."""

import httpx
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

_ENDINGS = ("\0b", "\ud83d", "".join(map(chr, range(0x20000, 0x20000 + 3000))))
_NUMBERS = (2**31, -(2**63) - 1, 10**400, 1e308, 5e-324, float("nan"))
_IN_QUERIES = ("a\0b", str(10**30), "1e308", "nan")


def queries(operation):
    return [it["name"] for it in operation.get("parameters", []) if it["in"] == "query"]


def awkward_requests(request, operation):
    """A sound request, with one thing spoiled at a time."""
    yield from (request | {"json": body} for body in _spoiled(request.get("json", {})))
    query = request.get("params", {})
    for name in sorted(set(queries(operation)) - {"limit", "cursor"}):
        yield from (request | {"params": query | {name: value}} for value in _IN_QUERIES)
    if files := request.get("files"):
        halved = {
            key: (name, content[: len(content) // 2]) for key, (name, content) in files.items()
        }
        yield request | {"files": halved}
        form = httpx.Request("POST", "/", files=files, data=request.get("data"))
        whole, headers = form.read(), {"Content-Type": form.headers["content-type"]}
        for body in (whole.replace(b'filename="', b'filename="\0\xff'), whole[:-20], whole[9:]):
            yield {"params": query, "content": body, "headers": headers}


def _spoiled(value):
    if isinstance(value, dict):
        yield from (value | {key: it} for key in value for it in _spoiled(value[key]))
    elif isinstance(value, list):
        yield from ([*value[:-1], it] for last in value[-1:] for it in _spoiled(last))
    elif isinstance(value, str):
        yield from (value + ending for ending in _ENDINGS)
    elif not isinstance(value, bool):
        yield from _NUMBERS


def generated_cases(operation, count):
    """schemathesis's, some within the schema and some outside it."""
    cases = []

    @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)))
    def draw(case):
        cases.append(case)

    draw()
    return cases
