"""A real data folder whose frames are rows without pictures, so that no network is needed."""

import io
import json
import zipfile

import pytest

from benchmarks.formats import add_frames
from nearplane.exchange.bundle import bundle_of
from nearplane.exchange.detection import Contents
from nearplane.exchange.exporting import start_export
from nearplane.exchange.importing import import_document, read_document
from nearplane.exchange.schemas import ExportOptions, ImportOptions
from nearplane.projects.labels import Labels
from nearplane.settings import Settings
from nearplane.store import open_store


class Project:
    def __init__(self, store, project_id):
        self.store, self.id = store, project_id

    def labels(self):
        with self.store.database.read() as session:
            return list(Labels(session, self.id).names.values())

    def take(self, files, **fields):
        """`files` maps names to bytes, text or JSON values."""
        uploads = []
        for name, content in files.items():
            content = content if isinstance(content, str | bytes) else json.dumps(content)
            content = content.encode() if isinstance(content, str) else content
            uploads.append((name, io.BytesIO(content), len(content)))
        options = ImportOptions(**fields)
        with bundle_of(uploads, limit_mb=5) as bundle:
            read = read_document(Contents(bundle, options.format), options, self.labels())
            return import_document(self.store, self.id, *read, options)

    def export(self, format="coco", **fields):
        options = ExportOptions(format=format, **fields)
        return b"".join(start_export(self.store, self.id, options).chunks)

    def unzipped(self, format, **fields):
        with zipfile.ZipFile(io.BytesIO(self.export(format, **fields))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def found(self):
        """By frame, its COCO annotations, each with its `label`."""
        coco = json.loads(self.export())
        names = {category["id"]: category["name"] for category in coco["categories"]}
        return {
            image["file_name"]: [
                {"label": names[each["category_id"]], **each}
                for each in coco["annotations"]
                if each["image_id"] == image["id"]
            ]
            for image in coco["images"]
        }


@pytest.fixture(scope="session")
def make(tmp_path_factory):
    store = open_store(Settings(data=tmp_path_factory.mktemp("formats"), database_url=None))

    def make(names=("a.jpg",), size=(20, 10), labels=("cup",), unit="region"):
        return Project(store, add_frames(store, names, size, labels, unit))

    return make
