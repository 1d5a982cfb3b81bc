"""Limits on a request's body, which are checked as it arrives and before it is parsed."""

import json
import re

import numpy as np
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

MAX_JSON_MB = 16
MAX_JSON_DEPTH = 32
MAX_JSON_VALUES = 1_000_000
MAX_LONE_FILE_MB = 100

_UPLOAD_PATH = re.compile(r"/projects/\d+/(media|annotations|vectors)$")
_LONE_FILE_PATH = re.compile(r"/projects/\d+/(similar|predict|instructions/examples|url-lists)$")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))


def within_limits(
    receive: Receive, path: str, headers: dict[bytes, bytes], max_upload_mb: int
) -> Receive:
    media_type = headers.get(b"content-type", b"").partition(b";")[0].strip().lower()
    is_form = media_type == b"multipart/form-data"
    limit_mb = _form_limit_mb(path, max_upload_mb) if is_form else MAX_JSON_MB
    declared, received = int(headers.get(b"content-length", 0)), 0
    chunks: list[bytes] = []

    def check_size(size: int) -> None:
        if size > limit_mb * 1_000_000:
            raise HTTPException(413, f"The request's body is over the limit of {limit_mb:,} MB")

    async def receive_checked() -> Message:
        nonlocal received
        check_size(declared)
        message = await receive()
        body = message.get("body", b"")
        check_size(received := received + len(body))
        if not is_form:
            chunks.append(body)
            if not message.get("more_body"):
                check_json(b"".join(chunks))
                chunks.clear()
        return message

    return receive_checked


def check_json(body: bytes) -> None:
    """Parsed, 16 MB of `[],` would take 400 MB, and hold up every request for seconds."""
    if (encoding := json.detect_encoding(body)) != "utf-8":
        body = body.decode(encoding, "replace").encode()
    if len(body) <= MAX_JSON_VALUES and body.count(b"[") + body.count(b"{") <= MAX_JSON_DEPTH:
        return
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    is_quote = marks == ord('"')
    marks = marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    opens, commas = (marks == ord("[")) | (marks == ord("{")), marks == ord(",")
    if np.count_nonzero(opens | commas) > MAX_JSON_VALUES:
        raise HTTPException(413, f"The JSON holds more than {MAX_JSON_VALUES:,} values")
    steps = np.where(opens, np.int8(1), np.int8(-1))[~commas]
    if np.cumsum(steps, dtype=np.int32).max(initial=0) > MAX_JSON_DEPTH:
        raise HTTPException(413, f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep")


def _form_limit_mb(path: str, max_upload_mb: int) -> int:
    if _UPLOAD_PATH.search(path):
        return max_upload_mb
    return MAX_LONE_FILE_MB if _LONE_FILE_PATH.search(path) else MAX_JSON_MB
