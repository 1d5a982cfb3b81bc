import time

import pytest

from nearplane.errors import NotFoundError, UnavailableError
from nearplane.media.credits import Credit
from nearplane.media.service import import_paths
from nearplane.media.tables import ImportJob, Source
from nearplane.sources import service
from nearplane.sources.buckets import Prefix
from nearplane.sources.listing import list_feeds
from nearplane.sources.url_lists import Link
from tests.support.importing import download_some
from tests.support.media import counting_video, noise

BUSY = (429, {"Retry-After": 0}, b"")


def fetch(pool, site, *paths):
    links = [Link(f"{site.url}/{path}") for path in paths]
    return pool.run(service.import_links, "list", links, 1)


def endless(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        request.wfile.write(bytes(50_000))


def dripping(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
    while True:
        request.wfile.write(b"x")
        time.sleep(0.05)


def test_each_bad_url_is_listed_with_its_cause_and_stops_no_other(pool, site, tmp_path):
    pool.configure(fetch_mb=0.2, fetch_s=1.5)
    clip = counting_video(tmp_path / "clip.mp4", 30).read_bytes()
    site.pages |= {
        "/é.jpg": noise(1),
        "/moved.jpg": (301, {"Location": "elsewhere"}, b""),
        "/elsewhere": noise(2),
        "/patient.jpg": [BUSY, BUSY, noise(3)],
        "/clip": (200, {"Content-Type": "video/mp4"}, clip),
        "/loop.jpg": (302, {"Location": "/loop.jpg"}, b""),
        "/scheme.jpg": (302, {"Location": "data:,x"}, b""),
        "/large.jpg": bytes(200_001),
        "/endless.jpg": endless,
        "/slow.jpg": dripping,
        "/cut.jpg": (200, {"Content-Length": 9999, "Connection": "close"}, b"x"),
        "/page.jpg": (200, {"Content-Type": "text/html"}, b"<html>"),
    }
    causes = {
        "gone.jpg": "404 Not Found",
        "loop.jpg": "more than 5 times",
        "scheme.jpg": "not a plain web URL",
        "large.jpg": "limit of 0.2 MB",
        "endless.jpg": "limit of 0.2 MB",
        "slow.jpg": "within 1.5 s",
        "cut.jpg": "The download failed",
        "page.jpg": "web page",
    }
    job = fetch(pool, site, "é.jpg", "moved.jpg", "patient.jpg", "clip", *causes)
    frames = ["clip/000000.jpg", "clip/000025.jpg", "moved.jpg", "patient.jpg", "é.jpg"]
    assert pool.names() == frames
    failures = pool.failures()
    assert {name: cause for name, cause in causes.items() if cause not in failures[name]} == {}
    assert (job.file_count, job.failed_file_count, job.frames_expected) == (12, 8, 5)
    assert site.requests.count("/loop.jpg") == 6
    assert pool.rows(Source, kind="video")[0].size == len(clip)  # Storyboards check it.


def test_by_default_this_machine_is_not_fetched_from(pool, site):
    pool.configure(allow_networks=[])
    site.pages["/a.jpg"] = noise(1)
    fetch(pool, site, "a.jpg")
    assert "private or link-local" in pool.failures()["a.jpg"]
    assert site.requests == []


def test_a_list_again_fetches_only_what_is_missing(pool, site):
    site.pages |= {"/a.jpg": noise(1), "/b.jpg": [(500, {}, b""), noise(2)]}
    fetch(pool, site, "a.jpg", "b.jpg")
    job = fetch(pool, site, "a.jpg", "b.jpg")
    assert (pool.names(), pool.failures(), job.known_file_count) == (["a.jpg", "b.jpg"], {}, 1)
    assert site.requests.count("/a.jpg") == 1


def test_a_cancelled_import_keeps_what_came_and_leaves_the_rest_for_later(pool, site):
    site.pages |= {f"/{number}.jpg": noise(number) for number in range(70)}
    links = [Link(f"{site.url}/{number}.jpg") for number in range(70)]
    job = pool.start(service.import_links, "list", links, 1)
    list_feeds(pool.store, job)
    download_some(pool.store, job)
    pool.start(lambda session, _: service.cancel(session.get(ImportJob, job.id)))
    assert pool.finish(job).file_count == len(pool.names()) == len(site.requests) == 64
    pool.run(service.import_links, "list", links, 1)
    assert len(pool.names()) == len(site.requests) == 70


def test_a_file_that_the_project_had_gains_the_credit(pool, site, tmp_path):
    (tmp_path / "mine.jpg").write_bytes(noise(1))
    pool.finish(pool.start(import_paths, [tmp_path], 1, confined=False))
    assert pool.credits() == {"mine.jpg": None}
    site.pages["/a.jpg"] = noise(1)
    pool.run(service.import_links, "list", [Link(f"{site.url}/a.jpg", author="Studio")], 1)
    assert pool.credits() == {"mine.jpg": Credit("Studio", source_url=f"{site.url}/a.jpg")}


def test_a_crawl_pages_waits_when_told_to_and_keeps_credits(pool, site):
    site.add_matches("cat", 60)
    lagged = (200, {"Retry-After": 0}, b'{"error": {"code": "maxlag", "info": "Waiting"}}')
    site.pages["/api.php"] = [lagged, BUSY, site.search]
    pool.run(service.crawl, "cat & more", 53)
    credits = pool.credits()
    assert set(credits) == {f"cat {number}.jpg" for number in range(53)}
    assert credits["cat 0.jpg"] == Credit(
        "Studio 1 & others", "CC BY-SA 4.0", f"{site.url}/licence", f"{site.url}/wiki/1"
    )
    assert credits["cat 1.jpg"] == Credit(source_url=f"{site.url}/wiki/2")
    first, second = site.searches
    assert (first["gsrsearch"], first["maxlag"]) == ("cat & more filetype:bitmap", "5")
    assert second == first | {"gsroffset": "50", "continue": "gsroffset||"}
    (agent,) = site.agents
    assert agent.startswith("nearplane/")
    assert "tests@example.org" in agent


def test_a_crawl_goes_past_an_empty_page_and_says_when_nothing_matches(pool, site):
    with pytest.raises(NotFoundError, match="No images or videos were found for “dog”"):
        pool.run(service.crawl, "dog", 5)
    site.add_matches("cat", 3)
    site.pages["/api.php"] = [b'{"continue": {"gsroffset": 1, "continue": "-"}}', site.search]
    pool.run(service.crawl, "cat", 5)
    assert pool.names() == ["cat 1.jpg", "cat 2.jpg"]


def test_a_crawl_that_is_told_to_go_away_stops_and_can_be_continued(pool, site):
    site.add_matches("cat", 4)
    path = "/thumb/cat 2.jpg"
    site.pages[path] = [(429, {"Retry-After": 3600}, b""), site.pages[path]]
    job = pool.start(service.crawl, "cat", 5)
    with pytest.raises(UnavailableError, match="Try again in 3,600 s"):
        pool.finish(job)
    assert pool.finish(job).file_count == len(pool.names()) == 4
    assert (len(site.searches), site.requests.count(path), pool.failures()) == (1, 2, {})


def test_an_s3_prefix_is_a_folder_and_only_changes_are_fetched_again(pool, site):
    keys = ["open/a.jpg", "open/b/é #1%.jpg", "open/notes.txt", "open/.b.jpg", "open-not/c.jpg"]
    for number, key in enumerate([*keys, "open/gone.jpg", *(f"open/{n}.txt" for n in range(1001))]):
        site.put_object(key, noise(number) if key.endswith("jpg") else b"")
    del site.pages["/bucket/open/gone.jpg"]
    prefix = Prefix.parse("s3://bucket/open/")
    pool.run(service.import_prefix, prefix, 1)
    assert pool.names() == ["a.jpg", "b/é #1%.jpg"]
    assert pool.failures() == {"gone.jpg": "s3://bucket/open/gone.jpg does not exist"}
    assert pool.credits()["a.jpg"] == Credit(source_url="s3://bucket/open/a.jpg")
    site.put_object("open/a.jpg", noise(99))
    pool.run(service.import_prefix, prefix, 1)
    assert pool.names() == ["a (2).jpg", "a.jpg", "b/é #1%.jpg"]
    assert site.requests.count("/bucket/open/b/é #1%.jpg") == 1


def test_a_bucket_that_refuses_says_why(pool, site):
    site.pages["/bucket"] = (403, {}, b"<Error><Code>AccessDenied</Code></Error>")
    with pytest.raises(UnavailableError, match=r"s3://bucket cannot be read: AccessDenied$"):
        pool.run(service.import_prefix, Prefix.parse("s3://bucket"), 1)
