import gzip
import json
import os
import signal
import socket
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from moto.server import create_backend_app
from werkzeug.exceptions import Forbidden

from espressogym.release.publishing import publish
from espressogym.release.sources import open_cases
from espressogym.spec.errors import EspressoGymError
from espressogym.spec.licence import Licence
from espressogym.store.bundles import Bundle, write_bundle
from tests.device.waiting import eventually
from tests.release.servers import serving, web_folder
from tests.store import synthetic

pytestmark = pytest.mark.usefixtures("host")
# Enough for a multipart upload.
LARGE = 6 << 20


@pytest.fixture
def s3(monkeypatch):
    with serving(create_backend_app("s3")) as server:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        server.client, server.bucket = boto3.Session().client("s3"), uuid.uuid4().hex
        server.client.create_bucket(Bucket=server.bucket)
        server.location = f"s3://{server.bucket}/sets/one"
        yield server


@pytest.fixture
def web(tmp_path):
    with serving(web_folder(tmp_path / "www")) as server:
        server.location = f"{server.url}/sets/one"
        yield server


@pytest.fixture(params=["s3", "web"])
def server(request):
    return request.getfixturevalue(request.param)


def start(*arguments):
    return subprocess.Popen([sys.executable, "-m", "espressogym", *map(str, arguments)])


def apk_name(bundle):
    return bundle.case("case0").instrumentation.app.file.name


def verify_all(location):
    folders = {ready.bundle for ready in open_cases(location).pull()}
    return sum(len(Bundle(folder).verify()) for folder in folders)


def test_a_killed_publish_shows_no_half_release_and_resumes(server, bundle, release, tmp_path, cli):
    bundle("first")
    release()
    assert cli("publish", tmp_path / "release", server.location).returncode == 0
    large = apk_name(bundle("second", apk_bytes=LARGE))
    release()
    for held in (large, "index.html", "release.json"):
        server.hold("PUT", held)
        with start("publish", tmp_path / "release", server.location) as publishing:
            assert server.holding.wait(120)
            assert verify_all(server.location) == 3
            publishing.kill()
        server.release()
        assert verify_all(server.location) == 3
    done = json.loads(cli("publish", tmp_path / "release", server.location, "--json").stdout)
    assert done["files_sent"] == 0
    assert verify_all(server.location) == 6


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
def test_a_stopped_pull_resumes_within_a_file(server, bundle, release, tmp_path, host, ending):
    large = apk_name(bundle("notes", apk_bytes=LARGE))
    release()
    publish(tmp_path / "release", server.location, host, repair=False)
    partial = host.cache_dir / "downloads" / large
    server.hold("GET", large)
    with start("pull", server.location) as pulling:
        eventually(lambda: partial.exists() and partial.stat().st_size > LARGE // 4)
        pulling.send_signal(ending)
        pulling.wait(60)
    server.release()
    have, kept = partial.stat().st_size, {path.name for path in host.cache_dir.glob("blobs/*")}
    server.requests.clear()
    assert verify_all(server.location) == 3
    asked = {path.rpartition("/")[2]: wanted for _, path, wanted in server.requests}
    assert asked[large] == f"bytes={have}-"
    assert kept
    assert kept.isdisjoint(asked)


@pytest.mark.parametrize(("ranges", "start_of_file"), [(False, None), (True, b"wrong")])
def test_a_pull_starts_over_where_it_cannot_resume(
    bundle, release, tmp_path, host, ranges, start_of_file
):
    name = apk_name(bundle("notes"))
    release()
    (host.cache_dir / "downloads").mkdir(parents=True)
    begun = start_of_file or (tmp_path / "release/blobs" / name).read_bytes()[:100]
    (host.cache_dir / "downloads" / name).write_bytes(begun)
    with serving(web_folder(tmp_path, ranges=ranges)) as server:
        assert verify_all(f"{server.url}/release/index.html") == 3


def test_workers_that_share_a_cache_download_each_file_once(web, bundle, release, tmp_path, host):
    bundle("notes", 8, apk_bytes=LARGE)
    release()
    publish(tmp_path / "release", web.location, host, repair=False)
    with ThreadPoolExecutor(4) as workers:
        shares = workers.map(lambda n: open_cases(web.location).for_worker(n, 4).pull(), range(4))
        assert sum(map(len, shares)) == 8
    fetched = [path for method, path, _ in web.requests if method == "GET" and "/blobs/" in path]
    assert len(fetched) == len(set(fetched))


def test_a_bucket_can_serve_the_page(s3, bundle, release, tmp_path, host):
    bundle("notes")
    release()
    publish(tmp_path / "release", s3.location, host, repair=False)
    page = s3.client.head_object(Bucket=s3.bucket, Key="sets/one/index.html")
    assert (page["ContentType"], page["CacheControl"]) == ("text/html; charset=utf-8", "no-cache")


def test_nothing_of_a_project_without_a_licence_is_published(bundle, release, tmp_path, host):
    bundle("open", 5)
    secret = bundle("secret", licence=synthetic.WITHHELD)
    local = release(hold_out=["owner/secret/*"])
    done = publish(tmp_path / "release", str(tmp_path / "public"), host, repair=False)
    assert (done.withheld, done.statistics.cases) == (["owner/secret"], 5)
    assert verify_all(tmp_path / "public") == 5
    assert not (tmp_path / "public/blobs" / apk_name(secret)).exists()
    for path in filter(os.path.isfile, (tmp_path / "public").rglob("*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert b"secret" not in data
    splits = {(row.key, row.cluster, row.split) for row in local.table.cases}
    assert {(r.key, r.cluster, r.split) for r in open_cases(tmp_path / "public").rows} < splits


def test_a_release_with_no_permitted_project_is_not_published(bundle, release, tmp_path, cli):
    bundle("secret", licence=synthetic.WITHHELD)
    release()
    finished = cli("publish", tmp_path / "release", tmp_path / "public")
    assert finished.returncode == 1
    assert "no licence permits passing on owner/secret" in finished.stderr
    assert not (tmp_path / "public").exists()


def test_the_page_of_an_unfinished_release_is_not_published(bundle, release, tmp_path, host):
    bundle("open")
    release()
    head = (tmp_path / "release/release.json").read_bytes()
    bundle("secret", licence=synthetic.WITHHELD)
    release()
    (tmp_path / "release/release.json").write_bytes(head)
    with pytest.raises(EspressoGymError, match="of another catalog"):
        publish(tmp_path / "release", str(tmp_path / "public"), host, repair=False)


def test_copyleft_without_a_public_source_is_pointed_out(release, tmp_path, store, cli):
    for name, modified in (("pushed", False), ("edited", True)):
        made = synthetic.provenance(name, licence=Licence(ids=("GPL-3.0",), redistributable=True))
        origin = made.origin.model_copy(update={"modified": modified})
        case = synthetic.qualified(store, synthetic.case(synthetic.build(store, name), "one"))
        write_bundle(
            tmp_path / "bundles", made.model_copy(update={"origin": origin}), [case], store
        )
    release()
    said = cli("publish", tmp_path / "release", tmp_path / "public").stderr
    assert "owner/edited is under GPL-3.0" in said
    assert "owner/pushed" not in said


def test_damage_is_never_sent_and_can_be_repaired(bundle, release, tmp_path, host):
    name, public = apk_name(bundle("notes")), tmp_path / "public"
    release()
    (tmp_path / "release/blobs" / name).write_bytes(bytes(2_000))
    with pytest.raises(EspressoGymError, match="missing or damaged"):
        publish(tmp_path / "release", str(public), host, repair=False)
    assert not (public / "release.json").exists()
    release()
    (public / "blobs").mkdir(exist_ok=True)
    (public / "blobs" / name).write_bytes(bytes(2_000))
    publish(tmp_path / "release", str(public), host, repair=True)
    assert verify_all(public) == 3


def test_a_refusal_points_at_the_credentials(s3, monkeypatch):
    with serving(Forbidden()) as refusing:
        monkeypatch.setenv("AWS_ENDPOINT_URL", refusing.url)
        with pytest.raises(EspressoGymError, match=r"access is denied.*AWS_"):
            open_cases(s3.location)


def test_wrong_addresses_get_a_plain_answer(web, tmp_path):
    (tmp_path / "www/new").mkdir(parents=True)
    (tmp_path / "www/new/release.json").write_text('{"format": 2}')
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}": "Cannot read",
            web.location: "There is no release at",
            f"{web.url}/new": "newer format",
            web.url.replace("http", "ftp"): "not supported",
            tmp_path / "nowhere": "does not exist",
        }
        for location, cause in causes.items():
            with pytest.raises(EspressoGymError, match=cause) as raised:
                open_cases(location)
            assert "hunter2" not in str(raised.value)
            assert "\n" not in str(raised.value)
