"""Each limit, just under and far over, with the server under a cap on memory and time."""

import bz2
import gzip
import io
import json
import socket
import struct
import tarfile
import zipfile
import zlib
from compression import zstd
from itertools import repeat

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from starlette.exceptions import HTTPException

from nearplane.web.bodies import MAX_JSON_DEPTH, check_json
from tests.guards.caps import capped
from tests.support.media import file_bytes, noise
from tests.support.server import Api

JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
MB = 1_000_000


@pytest.fixture
def api(server, project_id):
    with capped(server.process.pid, more_mb=250, processor_s=30):
        yield server.api
    assert server.api.get(f"{server.url}/readyz").is_success


@pytest.fixture
def capped_worker(server, project_id):
    with capped(server.worker().pid, more_mb=400, processor_s=60):
        yield


@pytest.fixture(scope="module")
def task(server, project_id):
    return server.api.batch(project_id, 1)["tasks"][0]


def refusal(reply, status):
    assert (reply.status_code, reply.json()["status"]) == (status, status), reply.text
    return reply.json()["detail"]


def form(count, size, name=".DS_Store"):
    """It streams, so the request states no length."""
    head = f'--b\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'
    yield from repeat(head.encode() + bytes(size) + b"\r\n", count)
    yield b"--b--\r\n"


def test_an_upload_takes_neither_memory_nor_descriptors_for_its_files(api, new_project):
    media = f"/projects/{new_project()}/media"
    assert api.post(media, content=form(10_000, 39_000), headers=FORM).status_code == 202
    assert "10000" in refusal(api.post(media, content=form(50_000, 1), headers=FORM), 422)
    assert "400 MB" in refusal(api.post(media, content=form(500, MB), headers=FORM), 413)


def test_only_a_form_from_an_admin_may_be_large(server, api, project_id):
    media = f"/projects/{project_id}/media"
    with Api(server.url) as nobody:
        refusal(nobody.post(media, content=form(20, MB), headers=FORM), 401)
    typed = {"Content-Type": "application/x-www-form-urlencoded"}
    vectors = f"/projects/{project_id}/vectors"
    fields = repeat(b"a=" + b"b" * MB + b"&", 100)
    assert api.post(vectors, content=fields, headers=typed).status_code in (400, 413)


def test_the_size_of_the_headers(server, api):
    assert api.get("/projects", headers={"Cookie": "a" * 990_000}).status_code == 200
    own = httpx.URL(server.url)
    with socket.create_connection((own.host, own.port)) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nCookie: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * 100 * MB)


def test_the_size_depth_and_values_of_json(api, task):
    def put(body):
        return api.put(f"/tasks/{task['id']}/answer", content=body, headers=JSON)

    assert put(b'{"objects": []' + b" " * 15_990_000 + b"}").status_code == 200
    assert "16 MB" in refusal(put(repeat(b" " * MB, 100)), 413)
    assert "objects.0" in refusal(put('{"objects":' + "[" * 31 + "]" * 31 + "}"), 422)
    for depth in (33, 400_000):
        for encoding in ("utf-8", "utf-16"):
            assert "32 levels" in refusal(put(("[" * depth + "]" * depth).encode(encoding)), 413)
    assert "1,000,000 values" in refusal(put(b'{"objects": [' + b"[]," * 5 * MB + b"0]}"), 413)
    unknown = json.dumps(dict.fromkeys(range(990_000), 0))
    assert "there is no field '0'" in refusal(put(unknown), 422)


@given(st.text('[]{}",\\a'), st.integers(MAX_JSON_DEPTH - 2, MAX_JSON_DEPTH + 2))
def test_brackets_in_a_text_are_not_depth(text, depth):
    value = text + "[" * 40
    for level in range(depth):
        value = [text, value] if level % 2 else {text: value}
    if depth <= MAX_JSON_DEPTH:
        check_json(json.dumps(value).encode())
    else:
        with pytest.raises(HTTPException):
            check_json(json.dumps(value).encode())


def test_the_objects_of_an_answer_and_the_size_of_a_batch(api, project_id, task):
    path, found = f"/tasks/{task['id']}/answer", {"label": "cat", "description": "é" * 5000}
    assert len(api.call("PUT", path, {"objects": [found] * 1000})["objects"]) == 1000
    assert "1000" in refusal(api.put(path, json={"objects": [{"label": "cat"}] * 300_000}), 422)
    for length, cause in ((4 * MB, "sum to 0"), (15 * MB, "longer than 4,000,000")):
        found = {"label": "cat", "mask": {"size": [48, 64], "counts": "0" * length}}
        assert cause in refusal(api.put(path, json={"objects": [found]}), 422)
    batches = f"/projects/{project_id}/batches"
    leased = [it["id"] for it in api.batch(project_id, 100)["tasks"]]
    api.call("POST", "/tasks/release", {"task_ids": leased})
    assert "100" in refusal(api.post(batches, json={"size": 10**9}), 422)


def png_claiming(width, height):
    real = noise(0, format="PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + real[24:29]
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


def test_the_pixels_of_a_picture(server, project_id):
    def add(picture):
        examples = f"/projects/{project_id}/instructions/examples"
        return server.api.post(examples, files={"file": ("a", picture)})

    with capped(server.process.pid, more_mb=100, processor_s=10):
        for size in ((11_000, 11_000), (100_000, 100_000), (32_001, 1)):
            assert "120 megapixels and 32,000" in refusal(add(png_claiming(*size)), 422)
    with capped(server.process.pid, more_mb=900, processor_s=30):
        assert add(file_bytes(Image.new("L", (12_000, 10_000)))).status_code == 200


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def zip_claiming(name, size, packed, compression):
    """Its one entry is `packed` as it stands, and is said to expand to `size`."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, packed)
        archive.filelist[0].file_size, archive.filelist[0].compress_type = size, compression
    return buffer.getvalue()


def deflated_zeros(mb):
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(bytes(MB)) + packer.flush(zlib.Z_FULL_FLUSH)) * mb


@pytest.fixture(scope="module")
def understated():
    """What expands to far more than the 100 bytes that its header states."""
    return {
        zipfile.ZIP_DEFLATED: deflated_zeros(1000),
        zipfile.ZIP_BZIP2: bz2.compress(bytes(300 * MB)),
        zipfile.ZIP_ZSTANDARD: zstd.compress(bytes(1000 * MB)),
    }


def test_the_expansion_of_a_zip_of_annotations(api, project_id, understated):
    def send(content):
        path = f"/projects/{project_id}/annotations"
        return api.post(path, files={"files": ("a.zip", content)}, params={"dry_run": True})

    padded = {"labels.csv": "file_name,label\n1.jpg,cat\n", "notes.md": " " * 19 * MB}
    for compression in (zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA):
        assert send(zipped(padded, compression)).json()["matched"] == 1
    aliases = "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n},' * 9}]\n" for n in range(12))
    yolo = {"data.yaml": f"l0: &l0 cat\n{aliases}names: [*l12]", "1.txt": "0 .5 .5 .2 .2"}
    assert "must be text" in refusal(send(zipped(yolo)), 422)
    bomb = zip_claiming("a.json", 900 * MB, deflated_zeros(900), zipfile.ZIP_DEFLATED)
    assert "more than 200 times" in refusal(send(bomb), 413)
    for compression, packed in understated.items():
        assert "damaged" in refusal(send(zip_claiming("a.json", 100, packed, compression)), 422)


def tar_claiming(size, kind):
    info = tarfile.TarInfo("a.jpg")
    info.size, info.type = size, kind
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT)) + gzip.compress(bytes(MB)) * 1000


@pytest.mark.usefixtures("capped_worker")
def test_the_expansion_of_an_archive_of_media(api, new_project, understated):
    project_id = new_project()
    archives = {
        "sound.zip": zipped({"a/1.jpg": noise(1), "../../up.jpg": noise(2)}, zipfile.ZIP_BZIP2),
        "vast.zip": zip_claiming("a.jpg", 10**12, b"", zipfile.ZIP_DEFLATED),
        "vast.tgz": tar_claiming(10**12, tarfile.REGTYPE),
        "name.tgz": tar_claiming(999 * MB, tarfile.GNUTYPE_LONGNAME),
    } | {
        f"{kind}.zip": zip_claiming(f"{kind}.jpg", 100, it, kind)
        for kind, it in understated.items()
    }
    api.upload(project_id, archives)
    assert api.wait_for_import(project_id)["counts"]["frames"] == 1
    causes = {it["name"]: it["error"] for it in api.all_items(f"/projects/{project_id}/failures")}
    expected = {
        **dict.fromkeys(("vast.zip", "vast.tgz"), "limit of 50,000 MB"),
        **dict.fromkeys((f"{kind}.jpg" for kind in understated), "Bad CRC"),
        "name.tgz": "a header claims to be",
        "up.jpg": "leads out of the archive",
    }
    assert causes.keys() == expected.keys()
    assert all(expected[name] in cause for name, cause in causes.items()), causes
