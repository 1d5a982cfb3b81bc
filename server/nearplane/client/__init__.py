"""A small, typed client of the REST API. It imports none of the server, and no torch."""

from nearplane.client.connection import ApiError
from nearplane.client.projects import Client, Project
from nearplane.client.replies import Curve, CurvePoint, Frame, ImportReport, Prediction, Status
from nearplane.client.tasks import Object, Task
from nearplane.client.uploads import Progress, Uploaded
from nearplane.errors import NearplaneError
from nearplane.webhooks.signatures import verify_webhook

__all__ = [
    "ApiError",
    "Client",
    "Curve",
    "CurvePoint",
    "Frame",
    "ImportReport",
    "NearplaneError",
    "Object",
    "Prediction",
    "Progress",
    "Project",
    "Status",
    "Task",
    "Uploaded",
    "verify_webhook",
]
