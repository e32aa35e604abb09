import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from semres import InputError
from semres.cli import main
from semres.inputs.datasets import DATA_SETS, DataSet, Download
from semres.inputs.downloads import fetch


def archive(*names, link=None):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(name)
            member.size = len(name)
            tar.addfile(member, io.BytesIO(name.encode()))
        if link:
            member = tarfile.TarInfo(link)
            member.type, member.linkname = tarfile.SYMTYPE, "../README"
            tar.addfile(member)
    return stream.getvalue()


GOOD = archive("set/README", "set/images/a/1.jpg", "set/images/b/2.jpg")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set whose checksum is that of `promised`, from a loopback server that sends `sent`."""
    monkeypatch.setenv("SEMRES_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    reply = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(reply["status"])
            self.send_header("Content-Length", str(reply["length"]))
            self.end_headers()
            self.wfile.write(reply["body"])

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def serve(promised, sent=None, status=200, folder="set/images"):
        reply.update(body=sent or promised, length=len(promised), status=status)
        checksum = f"sha256:{hashlib.sha256(promised).hexdigest()}"
        return DataSet(
            "test",
            ("x/images",),
            Download(f"http://127.0.0.1:{server.server_port}/", checksum, folder),
        )

    yield serve
    server.shutdown()
    server.server_close()


def files(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def test_only_the_wanted_folder_is_kept_and_it_is_never_fetched_twice(served, tmp_path):
    assert (fetch(served(GOOD)) / "b" / "2.jpg").read_text() == "set/images/b/2.jpg"
    assert files(tmp_path) == ["data/x/images/a/1.jpg", "data/x/images/b/2.jpg"]
    assert fetch(served(GOOD, status=500)) == tmp_path / "data" / "x" / "images"


def test_a_plain_file_is_kept_as_it_is(served):
    assert fetch(served(b"(a:1,b:1);", folder=None)).read_bytes() == b"(a:1,b:1);"


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((GOOD, GOOD[:50]), "IncompleteRead"),
        ((GOOD, GOOD[::-1]), "does not match"),
        ((GOOD, None, 404), "404"),
        ((archive("set/images/1.jpg", "set/images/../../../out"),), "unsafe entry"),
        ((archive("set/README", "set/images/1.jpg", link="set/images/2.jpg"),), "unsafe entry"),
        ((archive("other/1.jpg"),), "no files under"),
    ],
    ids=["cut", "corrupt", "absent", "outside", "link", "empty"],
)
def test_a_bad_download_leaves_nothing(served, tmp_path, arguments, words):
    data = served(*arguments)
    with pytest.raises(InputError, match=words):
        fetch(data)
    assert files(tmp_path) == [] and data.missing()


def test_the_command_lists_and_fetches(served, monkeypatch, capsys):
    monkeypatch.setitem(DATA_SETS, "trial", served(GOOD))
    for command, status, words in (
        ("list", "0", "trial can be fetched"),
        ("fetch trial", "0", "images"),
        ("list", "0", "trial present"),
        ("fetch ekman", "2", "no download"),
        ("fetch bird", "2", "Did you mean"),
    ):
        with pytest.raises(SystemExit, match=status):
            main(["data", *command.split()])
        assert words in " ".join("".join(capsys.readouterr()).split())
