from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from nearplane.database import Key, ProjectKey, Table


class GalleryOrder(Table):
    """The frames of one view of the gallery, kept so that any process serves its next page."""

    __tablename__ = "gallery_orders"
    __table_args__ = (UniqueConstraint("project_id", "key"), {"sqlite_autoincrement": True})

    id: Mapped[Key]
    project_id: Mapped[ProjectKey]
    key: Mapped[str]
    total: Mapped[int]
    frame_ids: Mapped[bytes]  # Little-endian, of 32 bits.
