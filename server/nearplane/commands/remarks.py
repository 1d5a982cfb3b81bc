"""Shows in the terminal what an import or an export has to say."""

from collections.abc import Sequence

from rich.console import Console

from nearplane.exchange.schemas import Remark

_EXAMPLES_SHOWN = 5


def show_remarks(console: Console, heading: str, remarks: Sequence[Remark]) -> None:
    for remark in remarks:
        console.print(f"{heading} ({remark.count:,}): {remark.reason}")
        more = [] if len(remark.examples) <= _EXAMPLES_SHOWN else ["..."]
        console.print(f"  {', '.join(remark.examples[:_EXAMPLES_SHOWN] + more)}")
