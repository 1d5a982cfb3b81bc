import re

from obstore.exceptions import BaseError


def cause_of(error: BaseError) -> str:
    """S3's own code for it, or else obstore's first words."""
    cause = " ".join(str(error).partition("Debug source")[0].split())
    stated = re.search(r"<Code>(.*?)</Code>", cause)
    return stated[1] if stated else cause[:400]
