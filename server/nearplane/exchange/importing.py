"""An import of annotations: all is read and checked before anything is stored."""

from collections.abc import Mapping

from nearplane.errors import ConflictError, InvalidInputError, TooLargeError
from nearplane.exchange.bundle import MALFORMED
from nearplane.exchange.detection import Contents
from nearplane.exchange.drafts import Drafter, label_names
from nearplane.exchange.formats import ImportFormat
from nearplane.exchange.matching import Matcher
from nearplane.exchange.pending import accept, set_aside, store_accepted
from nearplane.exchange.records import Document, Size
from nearplane.exchange.schemas import ImportOptions, ImportReport
from nearplane.exchange.storing import author_id
from nearplane.exchange.tables import AnnotationImport
from nearplane.labeling.verdicts import mark_stale
from nearplane.media.progress import project_progress
from nearplane.names import name_key
from nearplane.projects.labels import Labels, add_labels
from nearplane.projects.service import lock_project, stored_project
from nearplane.projects.tables import Unit
from nearplane.store import Store

MAX_PICTURES = 250_000  # Their drafts are all in memory at once.
_REASONS_SHOWN = 3


def read_document(
    contents: Contents, options: ImportOptions, project_labels: list[str]
) -> tuple[ImportFormat, Document]:
    document = Document(contents.bundle, options.label, project_labels)
    format = contents.read(document)
    if len(document.pictures) > MAX_PICTURES:
        raise TooLargeError(f"One import takes at most {MAX_PICTURES:,} pictures. Split it.")
    if not label_names(document):  # It holds only negatives.
        document.declare(project_labels)
    return format, document


def unit_for(document: Document) -> Unit:
    """Of a new project: whole frames, if there are labels and none of them has a place."""
    unit: Unit = "region"
    for picture in document.pictures:
        try:
            for shape in picture.shapes(picture.size or Size(1, 1)):
                if shape.mask or shape.box:
                    return "region"
                unit = "frame"
        except MALFORMED:  # Only a shape with a place can miss the size that was guessed.
            return "region"
    return unit


def import_document(
    store: Store,
    project_id: int,
    format: ImportFormat,
    document: Document,
    options: ImportOptions,
    digests: Mapping[str, str] | None = None,
) -> ImportReport:
    with store.database.read() as session:
        project, labels = stored_project(session, project_id), Labels(session, project_id)
        if options.purpose == "seeds" and project.unit != "region":
            raise ConflictError("A frame project has no seed masks")
        matcher = Matcher(session, project_id, options.ignore_folders, digests)
        is_growing = project_progress(session, project_id) is not None
    names = label_names(document)
    drafts = Drafter(document, options, project.unit, frozenset(names)).drafts(matcher)
    unmatched = document.left_out.listed()
    if (is_growing and unmatched) or not all(draft.frame.described for draft in drafts):
        raise ConflictError("Frames are still being imported. Try again once they are ready.")
    report = ImportReport(
        format=format,
        purpose=options.purpose,
        dry_run=options.dry_run,
        listed=len(drafts) + sum(remark.count for remark in unmatched),
        matched=len(drafts),
        empty=sum(not draft.objects for draft in drafts),
        unchanged=0,
        objects=sum(len(draft.objects) for draft in drafts),
        new_labels=[name for name in names.values() if labels.find(name_key(name)) is None],
        unmatched=unmatched,
        notes=document.notes.listed(),
    )
    if not drafts:
        raise InvalidInputError(_why_nothing(document.bundle.title, report))
    if options.dry_run:
        return report
    with (
        set_aside(store, project_id, document.bundle.title, report, drafts) as import_id,
        store.database.write() as session,
    ):
        locked = lock_project(session, project_id)
        if add_labels(session, project_id, list(names.values())):
            mark_stale(session, locked)
        labels, authors = Labels(session, project_id), {draft.author for draft in drafts}
        people = {
            author: 0 if options.purpose == "seeds" else author_id(session, locked, author)
            for author in sorted(authors)
        }
        accept(session, locked, import_id, {key: labels.id_of(key) for key in names}, people)
    drafts.clear()
    store_accepted(store, project_id)
    with store.database.read() as session:
        stored_project(session, project_id)
        return ImportReport(**session.get_one(AnnotationImport, import_id).report)


def _why_nothing(title: str, report: ImportReport) -> str:
    if not report.listed:
        return f"Nothing was imported: {title} lists no pictures"
    said = " ".join(remark.reason for remark in report.unmatched)
    notes = [note for note in report.notes[:_REASONS_SHOWN] if note.reason not in said]
    reasons = [
        f"{remark.reason.rstrip('.')} ({remark.count:,}, such as {remark.examples[0]})."
        for remark in [*report.unmatched[:_REASONS_SHOWN], *notes]
    ]
    return f"Nothing was imported from {title}. {' '.join(reasons)}"
