import re

from obstore.exceptions import BaseError


def code_of(error: Exception) -> str | None:
    """S3's own name for the error, if S3 answered."""
    stated = re.search(r"<Code>(.*?)</Code>", str(error))
    return stated[1] if stated else None


def cause_of(error: BaseError) -> str:
    return code_of(error) or " ".join(str(error).partition("Debug source")[0].split())[:400]
