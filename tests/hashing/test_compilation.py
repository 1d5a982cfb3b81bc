import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nearplane_hashing

FIRST_QUERIES = """
import json
from numba.core import event
import nearplane_hashing
from tests.hashing.pools import clustered, mean_near_share

pool = clustered(100_000, seed=0)
index = nearplane_hashing.HyperplaneIndex.build(pool)
with event.install_recorder("numba:compiler_lock") as compiler:
    index.nearest(pool[0], 1, exclude=[3])
    index.nearest(pool[0].tolist(), 0.5, k=100_000)
    index.scores(pool[0], 0.0)
    near = mean_near_share(index, pool)
print(json.dumps([nearplane_hashing.__file__, len(compiler.buffer), near]))
"""


def test_no_query_compiles_on_a_plain_processor_with_nowhere_to_cache(tmp_path):
    package = tmp_path / "nearplane_hashing"
    source = Path(nearplane_hashing.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in the place of a folder stops even root from writing there.
    blocked = package / "__pycache__"
    blocked.touch()
    environment = os.environ | {
        "XDG_CACHE_HOME": str(blocked),
        "HOME": str(blocked),
        "NUMBA_CACHE_DIR": "",
        "NUMBA_CPU_NAME": "generic",  # no AVX on x86
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    command = [sys.executable, "-c", FIRST_QUERIES]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment)
    imported, compilations, near = json.loads(output)
    assert imported == str(package / "__init__.py")
    assert compilations == 0
    assert near >= 0.9
