"""Builds the web UI into the package, so that a wheel needs no Node.js to run."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WebUiBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # In a checkout the Makefile builds the UI, and only when it has changed.
        if version == "editable":
            return
        if not (npm := shutil.which("npm")):
            raise RuntimeError("Building the web UI needs Node.js 26, and npm is not on the path")
        for arguments in (["ci", "--no-audit", "--no-fund"], ["run", "build"]):
            subprocess.run([npm, *arguments], cwd=Path(self.root, "webui"), check=True)
