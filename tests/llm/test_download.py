"""Fetching a model, through the real hub client, from a loopback stand-in for the hub."""

import hashlib
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from embercore_build.errors import ModelUnavailable
from embercore_build.llm.exchange import Cancelled, Hooks
from embercore_build.llm.local.weights import gguf_file
from tests.llm.asking import ask_at_once

MODEL = random.Random(1).randbytes(3_000_000)
NAME = "local/acme/tiny/tiny-Q4_K_M.gguf"


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, length, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, "X-Repo-Commit": "0" * 40, **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_HEAD(self):
        found = self.path == "/acme/tiny/resolve/main/tiny-Q4_K_M.gguf"
        self.answer(200 if found else 404, len(MODEL) if found else 0, ETag=hashlib.sha256(MODEL).hexdigest())

    def do_GET(self):
        if self.path.startswith("/api/models/acme/tiny/tree/"):
            names = ["README.md", "tiny-F16.gguf", "tiny-Q4_K_M.gguf"]
            data = json.dumps([{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names]).encode()
            self.answer(200, len(data))
            self.wfile.write(data)
            return
        start = int(self.headers["Range"][6:-1]) if self.server.resumes else 0
        self.server.starts.append(start)
        self.answer(206 if self.server.resumes else 200, len(MODEL) - start)
        self.wfile.write(self.server.content[start:])


@pytest.fixture
def hub(own_environment, monkeypatch, tmp_path):
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.starts, server.content, server.resumes = [], MODEL, True
        server.handle_error = lambda *_: None
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setenv("EMBERCORE_MODELS_DIR", str(tmp_path / "models"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(name=NAME, notify=print, progress=lambda *_: None, cancelled=None):
    return gguf_file(name, Hooks(notify=notify, confirm=None, progress=progress), cancelled or threading.Event())


def test_a_repository_is_fetched_once_with_its_size_and_progress(hub, notices):
    steps = []
    for _ in range(2):
        assert fetch("local/acme/tiny", notices.append, lambda *step: steps.append(step)).read_bytes() == MODEL
    assert hub.starts == [0] and len(notices) == 1 and "3 MB" in notices[0]
    assert steps[-1] == ("Downloading acme/tiny", len(MODEL), len(MODEL))


def test_a_declined_download_is_asked_about_once(hub, new_gateway):
    questions = []
    errors = ask_at_once(new_gateway(confirm=questions.append).session(NAME), list("abcd"))
    assert len(questions) == 1 and "3 MB" in questions[0] and not hub.starts
    assert all("not downloaded" in str(error) for error in errors)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_download_survives_ctrl_c(hub, resumes):
    hub.resumes = resumes
    cancelled = threading.Event()
    with pytest.raises(Cancelled):
        fetch(progress=lambda *_: cancelled.set(), cancelled=cancelled)
    assert fetch().read_bytes() == MODEL
    assert (hub.starts[1] > 0) == resumes


def test_a_download_goes_on_after_the_connection_drops(hub):
    hub.content = MODEL[:1_500_000]
    with pytest.raises(ModelUnavailable, match="goes on from where it stopped"):
        fetch()
    hub.content = MODEL
    assert fetch().read_bytes() == MODEL and hub.starts[1] > 0


def test_a_damaged_download_is_not_kept(hub):
    hub.content = MODEL[::-1]
    with pytest.raises(ModelUnavailable, match="damaged"):
        fetch()
    hub.content = MODEL
    assert fetch().read_bytes() == MODEL


def test_an_unknown_model_is_named(hub):
    with pytest.raises(ModelUnavailable, match=r"no such model.*acme/other"):
        fetch("local/acme/other/model.gguf")
