"""Shapes and parameters that many routes share."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute

from nearplane.store import Store

API_PREFIX = "/api/v1"
MAX_ID = 2**31 - 1

Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{0,9}$", description="The `next_cursor` of the page before")
]
Limit = Annotated[int, Query(ge=1, le=1000)]


class Body(BaseModel):
    """A request's body. An unknown field is refused, so that a typo cannot drop work."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _few_unknown_fields(cls, given: Any) -> Any:
        """Pydantic would build an error for each of a million."""
        if isinstance(given, dict) and len(given) > len(known := cls.__pydantic_fields__):
            unknown = next(name for name in given if name not in known)
            raise ValueError(f"there is no field {unknown[:100]!r}")
        return given


class View(BaseModel):
    """A reply. Its fields are always present, also those with defaults."""

    model_config = ConfigDict(
        from_attributes=True, json_schema_serialization_defaults_required=True
    )


class Page[Item](View):
    items: list[Item]
    next_cursor: str | None = None


def paged[Rows: Select[*tuple[Any, ...]]](
    query: Rows,
    key: InstrumentedAttribute[int],
    cursor: str | None,
    limit: int,
    *,
    newest_first: bool = False,
) -> Rows:
    """The rows for `page_of`. The cursor is a key, so the last page costs what the first does."""
    beyond = key < int(cursor or MAX_ID) if newest_first else key > int(cursor or 0)
    return query.where(beyond).order_by(key.desc() if newest_first else key).limit(limit + 1)


def page_of[Item](items: Sequence[Item], limit: int, key: Callable[[Item], int]) -> Page[Item]:
    """A page from up to `limit + 1` items; the extra one only shows that more follow."""
    next_cursor = str(key(items[limit - 1])) if len(items) > limit else None
    return Page(items=list(items[:limit]), next_cursor=next_cursor)


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


StoreDep = Annotated[Store, Depends(_store)]
