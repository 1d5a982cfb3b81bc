from importlib import import_module
from pathlib import Path

from sqlalchemy import MetaData

from nearplane.database import Table


def all_tables() -> MetaData:
    """Every feature's tables, whether or not this process uses the feature."""
    for module in sorted(Path(__file__).parent.glob("*/tables.py")):
        import_module(f"nearplane.{module.parent.name}.tables")
    return Table.metadata
