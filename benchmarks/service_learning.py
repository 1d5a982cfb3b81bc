"""What 200 answers buy through REST alone, beside 200 answers for frames taken at random.

    python -m benchmarks.service_learning PICTURES

PICTURES has a subfolder for each class, and a simulated annotator answers from those names.
No positive is known at the start. A third of the pictures is uploaded only after the last answer.
"""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import mean

from sklearn.metrics import average_precision_score

from tests.support.server import Api, Server

BATCH = 10
FILES_PER_UPLOAD = 1000


def class_of(frame: dict) -> str:
    return frame["name"].split("/")[0]


def upload(api: Api, project_id: int, folder: Path, files: list[Path]) -> None:
    for start in range(0, len(files), FILES_PER_UPLOAD):
        part = files[start : start + FILES_PER_UPLOAD]
        api.upload(project_id, {f.relative_to(folder).as_posix(): f.read_bytes() for f in part})
    api.wait_for_import(project_id)


def answer_batches(api: Api, project_id: int, label: str, answers: int) -> None:
    for _ in range(answers // BATCH):
        for task in api.batch(project_id, BATCH, label=label)["tasks"]:
            api.answer(task, [{"label": label}] if class_of(task["frame"]) == label else [])
        api.wait_for_training(project_id)


def answer_at_random(api: Api, project_id: int, label: str, answers: int) -> None:
    frames = random.Random(label).sample(api.all_items(f"/projects/{project_id}/frames"), answers)
    for matches in (True, False):
        if ids := [frame["id"] for frame in frames if (class_of(frame) == label) == matches]:
            body = {"frame_ids": ids, "label": label, "matches": matches}
            api.call("POST", f"/projects/{project_id}/marks", body)


def precision(api: Api, project_id: int, label: str, names: set[str]) -> float:
    """A label without a model scores what guessing would."""
    path = f"/projects/{project_id}/predictions"
    if api.get(path, params={"label": label, "limit": 1}).status_code == 409:
        return mean(class_of({"name": name}) == label for name in names)
    found = [each for each in api.all_items(path, label=label) if each["frame"]["name"] in names]
    truth = [class_of(each["frame"]) == label for each in found]
    return float(average_precision_score(truth, [each["score"] for each in found]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path)
    parser.add_argument("--labels", type=int, default=20)
    parser.add_argument("--answers", type=int, default=200)
    options = parser.parse_args()
    files = sorted(options.pictures.glob("*/*"))
    labels = random.Random(0).sample(sorted({f.parent.name for f in files}), options.labels)
    random.Random(0).shuffle(files)
    held_out, pool = files[: len(files) // 3], files[len(files) // 3 :]
    names = {file.relative_to(options.pictures).as_posix() for file in held_out}

    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch, "data")) as server:
        for answer in (answer_batches, answer_at_random):
            project = {"name": answer.__name__, "unit": "frame", "labels": labels}
            project_id = server.api.call("POST", "/projects", project)["id"]
            upload(server.api, project_id, options.pictures, pool)
            for label in labels:
                answer(server.api, project_id, label, options.answers)
            upload(server.api, project_id, options.pictures, held_out)
            server.api.wait_for_training(project_id)
            scores = {label: precision(server.api, project_id, label, names) for label in labels}
            print(f"{answer.__name__}: mean AP {mean(scores.values()):.3f}", flush=True)
            print("  " + ", ".join(f"{label} {score:.2f}" for label, score in scores.items()))


if __name__ == "__main__":
    main()
