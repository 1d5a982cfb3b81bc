"""The `nearplane` command. Each body is imported when it runs, so that `--help` is quick."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from nearplane.errors import InvalidInputError, NearplaneError, describe_validation
from nearplane.exchange.formats import ExportFormat, ImportFormat, Purpose

if TYPE_CHECKING:
    from nearplane.settings import Settings

app = typer.Typer(
    help="Label the few frames that teach a model the most.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Data = Annotated[
    Path | None, typer.Option(help="The data folder. [default: ./nearplane-data]", metavar="DIR")
]
Fps = Annotated[float | None, typer.Option(help="Frames taken per second of video. [default: 1]")]
ProjectName = Annotated[str | None, typer.Option("--project", metavar="NAME", help="The project.")]
Names = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The frame name for each row of a .npy file.")
]


@app.command()
def serve(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="What `import` takes, for one project."),
    ] = None,
    data: Data = None,
    host: Annotated[str | None, typer.Option(help="[default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="0 takes any free one. [default: 8000]")] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A thing to find. Repeat for more.")
    ] = None,
    unit: Annotated[
        Literal["region", "frame"] | None,
        typer.Option(help="Draw masks, or say yes or no to whole frames. [default: region]"),
    ] = None,
    project: ProjectName = None,
    fps: Fps = None,
    import_folder: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A folder that admins may import from in the browser."),
    ] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="Serve a pool of sample photos.")
    ] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep importing what arrives in PATH.")
    ] = False,
    names: Names = None,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave heavy work to `nearplane worker`.")
    ] = False,
) -> None:
    """Serve the site and the API. With PATH, create or reopen its project and import it."""
    if (label or unit) and not (paths or sample or project):
        raise InvalidInputError("--label and --unit describe a project: give a PATH or --project")
    settings = _settings(
        data=data, host=host, port=port, video_fps=fps, import_folders=import_folder or None
    )
    from nearplane.commands.serve import Served, run
    from nearplane.commands.sources import read_sources

    sources = read_sources(paths or [], names=names, watch=watch)
    run(settings, Served(sources, sample, project, label or [], unit), with_worker=not no_worker)


@app.command()
def worker(
    data: Data = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only say whether one is running on this machine.")
    ] = False,
) -> None:
    """Run imports and training. With PostgreSQL, start as many as you like."""
    from nearplane.commands import workers

    (workers.check if check else workers.run)(_settings(data=data))


@app.command()
def backup(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier backup to update.")
    ],
    data: Data = None,
) -> None:
    """Copy the database and all files into a folder. People can go on labelling."""
    from nearplane.commands import backups

    backups.back_up(_settings(data=data), folder)


@app.command()
def restore(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What `backup` wrote.")],
    data: Data = None,
) -> None:
    """Fill an empty installation from a backup, on either database and either storage."""
    from nearplane.commands import backups

    backups.restore(_settings(data=data), folder)


@app.command()
def fetch_models(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write them here, for another machine.")
    ] = None,
) -> None:
    """Download the pretrained models now, so that no network is needed later."""
    from nearplane.commands.models import fetch

    fetch(_settings(), out)


@app.command()
def token(data: Data = None) -> None:
    """Print a new admin API token."""
    from nearplane.commands.tokens import print_token

    print_token(_settings(data=data))


@app.command()
def reset_password(
    name: Annotated[str, typer.Argument(help="The person's sign-in name.")], data: Data = None
) -> None:
    """Set a person's password, typed or piped in, and end their sign-ins."""
    from nearplane.commands.passwords import reset

    reset(_settings(data=data), name)


@app.command("import")
def import_(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Media, annotations, folders, zips, tars, URL lists, s3:// prefixes, vectors.",
        ),
    ] = None,
    data: Data = None,
    project: ProjectName = None,
    fps: Fps = None,
    urls: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Read this file as a list of URLs.")
    ] = None,
    commons: Annotated[
        str | None, typer.Option(metavar="KEYWORDS", help="Crawl Wikimedia Commons.")
    ] = None,
    limit: Annotated[int | None, typer.Option(help="Pictures to crawl. [default: 200]")] = None,
    names: Names = None,
    purpose: Annotated[
        Purpose, typer.Option("--as", "--purpose", help="What annotations become.")
    ] = "answers",
    format: Annotated[
        ImportFormat | None, typer.Option(help="[default: what the files look like]")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A class of YOLO files or PNG masks. Repeat, in order."),
    ] = None,
    skip_empty: Annotated[
        bool, typer.Option("--skip-empty", help="A picture without objects is not a negative.")
    ] = False,
    ignore_folders: Annotated[
        bool, typer.Option("--ignore-folders", help="Match a file's name in any folder.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report on annotations, and store nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print that report as JSON.")] = False,
    media_only: Annotated[
        bool, typer.Option("--media-only", help="Leave a folder's annotations alone.")
    ] = False,
) -> None:
    """Import media or annotations into a project, and wait until that is done."""
    from nearplane.commands.annotations import import_annotations, sort_paths
    from nearplane.commands.offline import import_media
    from nearplane.commands.sources import read_sources
    from nearplane.exchange.schemas import ImportOptions

    paths = paths or []
    if not (paths or urls or commons):
        raise InvalidInputError("Give a PATH, --urls or --commons")
    settings = _settings(data=data, video_fps=fps)
    options = ImportOptions(
        purpose=purpose,
        format=format,
        label=label or [],
        skip_empty=skip_empty,
        ignore_folders=ignore_folders,
        dry_run=dry_run,
    )
    with ExitStack() as files:
        media, annotated = (paths, []) if media_only else sort_paths(paths, options, files)
        sources = read_sources(media, urls=urls, commons=commons, limit=limit, names=names)
        if (media or urls or commons) and not import_media(settings, sources, project):
            raise typer.Exit(1)
        for contents in annotated:
            import_annotations(settings, contents, project, options, as_json)


@app.command()
def export(
    data: Data = None,
    project: ProjectName = None,
    out: Annotated[Path | None, typer.Option(help="[default: standard output]")] = None,
    format: ExportFormat = "coco",
    images: Annotated[bool, typer.Option("--images", help="Add the pictures.")] = False,
    val: Annotated[float, typer.Option(metavar="SHARE", help="For a validation split.")] = 0,
    seed: Annotated[int, typer.Option(help="Another seed gives another split.")] = 0,
    label: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this label. Repeat for more.")
    ] = None,
    snapshot: Annotated[
        str | None, typer.Option(metavar="NAME", help="The labels as they were then.")
    ] = None,
) -> None:
    """Write a project's labels in another tool's format."""
    from nearplane.commands import exports
    from nearplane.exchange.schemas import ExportOptions

    options = ExportOptions(
        format=format, images=images, val=val, seed=seed, label=label or [], snapshot=snapshot
    )
    exports.export(_settings(data=data), project, options, out)


@app.command()
def snapshot(name: str, data: Data = None, project: ProjectName = None) -> None:
    """Keep a project's labels as they are now, for `export --snapshot NAME`."""
    from nearplane.commands import exports

    exports.snapshot(_settings(data=data), project, name)


@app.command()
def export_model(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The zip to write.")],
    data: Data = None,
    project: ProjectName = None,
) -> None:
    """Write a project's newest model, as JSON and safetensors."""
    from nearplane.commands.predict import export_model

    export_model(_settings(data=data), project, out)


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="An exported model: the zip, or its folder.")],
    path: Annotated[Path, typer.Argument(help="An image, a video, or a folder of them.")],
    out: Annotated[Path | None, typer.Option(help="[default: standard output]")] = None,
    fps: Fps = None,
    backbone: Annotated[
        str | None, typer.Option(metavar="DIR", help="A copy of the model's backbone.")
    ] = None,
) -> None:
    """Score pictures with an exported model, as JSON Lines. It needs no server."""
    from nearplane.commands.predict import run

    if not run(_settings(video_fps=fps, backbone=backbone), model, path, out):
        raise typer.Exit(1)


@app.command()
def seed_masks(
    path: Annotated[Path, typer.Argument(help="A folder of images, or one image.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets <stem>.png for each image.")],
    train: Annotated[Path | None, typer.Option(help="More images to learn from.")] = None,
) -> None:
    """Write each image's importance map, with no labels and no server."""
    from nearplane.commands.seed_masks import run

    run(path, out, train)


@app.command()
def storyboard(
    video: Annotated[Path, typer.Argument(help="A first-person video.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html and storyboard.json.")],
    frames: Annotated[
        int | None, typer.Option(metavar="N", help="Keyframes. [default: by the video's length]")
    ] = None,
    gpx: Annotated[Path | None, typer.Option(metavar="FILE", help="A track, for a map.")] = None,
    gpx_offset: Annotated[
        float, typer.Option(metavar="SECONDS", help="From the track's start to the video's.")
    ] = 0,
) -> None:
    """Put a video's events and key objects on one page, with no labels and no server."""
    from nearplane.commands.storyboard import run

    run(video, out, frames, gpx, gpx_offset)


@app.command()
def simulate(
    path: Annotated[
        Path, typer.Argument(help="Class folders, a CSV file of labels, or images with --masks.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets the figures and the plot.")] = Path(
        "simulation"
    ),
    masks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A mask for each image, by its stem.")
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Repeat for more. [default: up to 20 of the set's]"),
    ] = None,
    budget: Annotated[int, typer.Option(help="Labels for each run, besides the audit.")] = 200,
    batch: Annotated[int, typer.Option(help="Frames labelled between trainings.")] = 10,
    positives: Annotated[int, typer.Option(help="Examples known at the start.")] = 2,
    repeats: Annotated[int, typer.Option(help="Runs for each label.")] = 1,
    seed: int = 0,
    textbook: Annotated[
        bool, typer.Option("--textbook", help="Also select through textbook H-Hash.")
    ] = False,
) -> None:
    """Measure what active selection would save, on a set that is already labelled."""
    from nearplane.commands.simulate import run

    run(
        path,
        out,
        masks=masks,
        labels=label or [],
        budget=budget,
        batch=batch,
        positives=positives,
        repeats=repeats,
        seed=seed,
        textbook=textbook,
    )


def _settings(**options: Any) -> Settings:
    from nearplane.settings import read_settings

    return read_settings(**{name: value for name, value in options.items() if value is not None})


def main() -> None:
    try:
        app()
    except (NearplaneError, OSError) as error:
        sys.exit(f"nearplane: {error}")
    except Exception as error:
        from pydantic import ValidationError

        from nearplane.outages import outage_of

        if isinstance(error, ValidationError):
            sys.exit(f"nearplane: {describe_validation(error.errors())}")
        if outage := outage_of(error):
            # The driver's words name the host or the user, which the operator may see.
            cause = str(getattr(error, "orig", "")).partition("\n")[0]
            sys.exit(f"nearplane: {outage} {cause}".strip())
        raise
