from sqlalchemy.orm import Mapped, mapped_column

from nearplane.database import Key, Table


class Installation(Table):
    """One row. The storage holds the same mark, which shows that the two belong together."""

    __tablename__ = "installation"

    id: Mapped[Key]
    mark: Mapped[str]
    is_in_storage: Mapped[bool] = mapped_column(default=False)
