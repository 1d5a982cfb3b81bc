import os

import pytest
from hypothesis import settings

from nearplane.all_tables import all_tables
from nearplane.media.sample import write_sample

all_tables()  # A foreign key needs its table, whichever feature a test imports.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Crops of ten real photos, as `<subject>/<number>.jpg`: 12 each of cat, cup, flower..."""
    folder = tmp_path_factory.mktemp("photos")
    write_sample(folder, crops_per_photo=12)
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under CI, a missing browser, model or database is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped under CI: {report.longrepr}"
    return report
