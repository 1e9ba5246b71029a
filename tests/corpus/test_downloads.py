import bz2
import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from bench import api
from bench.corpus.sources import find_files, needs_download, pin_dump_date
from bench.downloads import Download
from bench.errors import KovecError


@pytest.fixture
def server(tmp_path, monkeypatch):
    root, requested = tmp_path / "server", []
    root.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requested.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{running.server_port}"
        monkeypatch.setenv("KOVEC_WIKIMEDIA", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield SimpleNamespace(root=root, url=url, requested=requested)
        running.shutdown()


def publish(server, date, status="done"):
    folder = server.root / "kowiki" / date
    folder.mkdir(parents=True)
    files = {}
    for part in ("10.xml-p900p999", "-index1.txt-p1p99", "2.xml-p100p899", "1.xml-p1p99"):
        name = f"kowiki-{date}-pages-articles-multistream{part}.bz2"
        (folder / name).write_bytes(content := bz2.compress(name.encode()))
        files[name] = {"sha1": hashlib.sha1(content).hexdigest(), "size": len(content)}
    jobs = {"articlesmultistreamdump": {"status": status, "files": files}}
    (folder / "dumpstatus.json").write_text(json.dumps({"jobs": jobs}))
    return folder


def dates(paths):
    return {path.name.split("-")[1] for path in paths}


def test_fetch_takes_the_newest_finished_dump_in_page_order(server):
    publish(server, "20260101")
    publish(server, "20260201")
    publish(server, "20260301", status="in-progress")
    paths = api.fetch("kowiki")
    assert dates(paths) == {"20260201"}
    assert [path.name.split("-")[-1] for path in paths] == [
        "p1p99.bz2",
        "p100p899.bz2",
        "p900p999.bz2",
    ]
    assert all(bz2.decompress(path.read_bytes()).decode() == path.name for path in paths)
    assert api.fetch("kowiki-slice") == paths[:1]
    assert dates(api.fetch("kowiki@20260101")) == {"20260101"}


def test_a_study_keeps_its_dump_and_needs_no_network_again(server):
    publish(server, "20260101")
    assert needs_download("kowiki")
    first = find_files("kowiki")
    publish(server, "20260201")
    server.requested.clear()
    assert not needs_download("kowiki")
    assert find_files("kowiki") == first
    assert not server.requested
    assert dates(api.fetch("kowiki")) == {"20260201"}
    assert find_files(pin_dump_date("kowiki", [first[0].name])) == first


def test_a_download_that_fails_its_checksum_is_not_kept(server, cache):
    next(publish(server, "20260101").glob("*multistream1.xml*")).write_bytes(b"damaged")
    with pytest.raises(KovecError, match="fails its checksum"):
        api.fetch("kowiki")
    assert not list(cache.rglob("*.bz2"))


def test_a_damaged_cached_file_is_downloaded_again(server):
    publish(server, "20260101")
    (path,) = api.fetch("kowiki-slice")
    content = path.read_bytes()
    path.write_bytes(b"damaged")
    assert api.fetch("kowiki-slice")[0].read_bytes() == content


def test_a_date_without_a_dump(server):
    with pytest.raises(KovecError, match="no finished dump of 20200101"):
        api.fetch("kowiki@20200101")


def test_the_mirror_comes_first_and_the_checksum_applies(server, tmp_path, monkeypatch):
    download = Download(f"{server.url}/set.txt", f"sha256:{hashlib.sha256(b'a').hexdigest()}")
    with pytest.raises(KovecError, match=r"HTTP 404.*KOVEC_MIRROR"):
        download.fetch()
    mirrored = tmp_path / "mirror" / "deep" / "set.txt"
    mirrored.parent.mkdir(parents=True)
    monkeypatch.setenv("KOVEC_MIRROR", str(tmp_path / "mirror"))
    mirrored.write_bytes(b"a")
    assert download.fetch() == mirrored
    mirrored.write_bytes(b"b")
    with pytest.raises(KovecError, match="in KOVEC_MIRROR fails its checksum"):
        download.fetch()


def test_a_mirror_serves_a_dump_with_its_listing(server, monkeypatch):
    folder = publish(server, "20260101")
    monkeypatch.setenv("KOVEC_MIRROR", str(server.root))
    assert {path.parent for path in api.fetch("kowiki")} == {folder}
    assert not server.requested


def test_namuwiki_has_to_be_brought():
    with pytest.raises(KovecError, match=r"bring it yourself.*non-commercial"):
        api.fetch("namuwiki")
