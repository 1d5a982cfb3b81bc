"""`nearplane import` for annotations. A folder or an archive also brings its pictures."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from nearplane.commands import targets
from nearplane.commands.progress import ImportWatcher, plain_console
from nearplane.commands.remarks import show_remarks
from nearplane.errors import InvalidInputError
from nearplane.exchange.bundle import File, bundle_at, reading
from nearplane.exchange.detection import Contents
from nearplane.exchange.drafts import label_names
from nearplane.exchange.importing import import_document, read_document, unit_for
from nearplane.exchange.matching import Matcher
from nearplane.exchange.pictures import exported_picture
from nearplane.exchange.remarks import Remarks
from nearplane.exchange.schemas import ImportOptions, ImportReport
from nearplane.media.discovery import MediaFile, media_kind
from nearplane.media.service import import_uploads, keep_upload
from nearplane.media.tables import ACTIVE_JOB_STATES, Frame, ImportJob
from nearplane.memory import collect_seldom
from nearplane.projects.labels import IMPORTANT, Labels
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import find_project
from nearplane.settings import Settings
from nearplane.sources.url_lists import is_url_list
from nearplane.sources.vector_files import is_vector_file
from nearplane.store import Store, open_store
from nearplane.worker.supervisor import supervised_worker

_ONLY_ANNOTATIONS = (".json", ".xml", ".yaml", ".yml", ".data", ".names", ".csv", ".tsv", ".txt")


def sort_paths(
    paths: Sequence[Path], options: ImportOptions, files: ExitStack
) -> tuple[list[Path], list[Contents]]:
    """The paths that hold no annotations, and the contents of those that do."""
    collect_seldom()
    media, annotated = [], []
    for path in paths:
        contents = None
        if path.exists() and (options.format or not _brings_only_media(path)):
            contents = Contents(files.enter_context(bundle_at(path)), options.format)
        if contents and (contents.formats or options.format or _must_be_annotations(path)):
            annotated.append(contents)
        else:
            media.append(path)
            unread = Remarks()
            for file, cause in contents.broken if contents else []:
                unread.add(cause, file.name)
            show_remarks(plain_console(stderr=True), "Not read as annotations", unread.listed())
    if media and (options.dry_run or (options != ImportOptions() and not annotated)):
        raise InvalidInputError(
            f"Those options are for annotations, and none were found in {media[0]}. "
            "For PNG masks outside a folder `masks`, add --format png."
        )
    return media, annotated


def import_annotations(
    settings: Settings,
    contents: Contents,
    project_name: str | None,
    options: ImportOptions,
    as_json: bool,
) -> None:
    report = _import(open_store(settings), contents, project_name, options)
    if as_json:
        print(report.model_dump_json())
    else:
        _show(report)


def _brings_only_media(path: Path) -> bool:
    return path.is_file() and bool(
        media_kind(path.name) or is_vector_file(path) or is_url_list(path)
    )


def _must_be_annotations(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in _ONLY_ANNOTATIONS


def _import(
    store: Store, contents: Contents, project_name: str | None, options: ImportOptions
) -> ImportReport:
    is_mask = {file.name for file in contents.masks}
    pictures = [f for f in contents.bundle.files if media_kind(f.name) and f.name not in is_mask]
    pictures = [] if options.dry_run else pictures
    with store.database.read() as session:
        is_new = bool(project_name and pictures and not find_project(session, project_name))
        project = None if is_new else targets.existing_project(session, project_name)
        labels = list(Labels(session, project.id).names.values()) if project else [IMPORTANT]
    try:
        format, document = read_document(contents, options, labels)
        names = list(label_names(document).values())
    except InvalidInputError as error:
        hint = "\nTo import only the pictures, add --media-only." if pictures else ""
        raise InvalidInputError(f"{error}{hint}") from None
    if project is None:
        new = NewProject(name=project_name or "", labels=names, unit=unit_for(document))
        with store.database.write() as session:
            project = targets.open_project(session, store.settings, new)
    digests = _bring(store, project.id, pictures) if pictures else {}
    _wait_for_frames(store, project.id)
    report = import_document(store, project.id, format, document, options, digests)
    if is_new:
        report.new_labels = names
    return report


def _bring(store: Store, project_id: int, pictures: list[File]) -> dict[str, str]:
    """Starts to import those that the project lacks. Returns the digests of their sources."""
    digests, fresh = {}, list[MediaFile]()
    with store.database.read() as session:
        matcher = Matcher(session, project_id)
        for file in pictures:
            if media_kind(file.name) == "video" and file.path:
                fresh.append(MediaFile(file.path, file.name, "video"))
                continue
            with reading(file.name):
                content = file.bytes()
            digest = hashlib.sha256(content).hexdigest()
            is_known = digest in matcher.by_digest
            if not is_known and _is_our_copy(store, session, matcher, file, content):
                continue
            digests[file.name] = digest
            if file.path and not is_known:
                fresh.append(MediaFile(file.path, file.name, "image"))
            elif not is_known and (kept := keep_upload(store, file.name, BytesIO(content))):
                fresh.append(kept)
    if fresh:
        with store.database.write() as session:
            import_uploads(session, project_id, fresh, store.settings.video_fps)
    return digests


def _is_our_copy(
    store: Store, session: Session, matcher: Matcher, file: File, content: bytes
) -> bool:
    """An export of this very project holds copies of its frames, which no digest gives away."""
    for named in matcher.frames.find([file.name], True)[0]:
        frame = session.get_one(Frame, named.id)
        copy = exported_picture(store, session, frame.source_id, frame.index_in_source, file.suffix)
        if copy == content:
            return True
    return False


def _wait_for_frames(store: Store, project_id: int) -> None:
    active = select(ImportJob.id).where(ImportJob.state.in_(ACTIVE_JOB_STATES))
    with store.database.read() as session:
        job_ids = session.scalars(active.filter_by(project_id=project_id)).all()
    if job_ids:
        with supervised_worker(store.settings):
            ImportWatcher(store, plain_console(stderr=True), job_ids).wait()


def _show(report: ImportReport) -> None:
    console = plain_console()
    verb = "Would import" if report.dry_run else "Imported"
    console.print(
        f"{verb} {report.matched:,} of {report.listed:,} pictures from {report.format} as "
        f"{report.purpose}: {report.objects:,} objects, and {report.empty:,} pictures with none."
    )
    if report.unchanged:
        console.print(f"{report.unchanged:,} were already there, unchanged.")
    if report.new_labels:
        console.print(f"New labels: {', '.join(report.new_labels)}")
    show_remarks(console, "Left out", report.unmatched)
    show_remarks(console, "Note", report.notes)
