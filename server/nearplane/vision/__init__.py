"""Turns pictures into vectors, regions and seed masks. Numeric only."""

import os

# Both libraries report on their use, unless they are told not to before they load.
for _variable in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
    os.environ.setdefault(_variable, "1")
