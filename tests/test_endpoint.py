"""The endpoint subject, against a scripted server and a real one, both on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests

from semres import InputError
from semres.experiments.choices.births import question
from semres.experiments.choices.parameters import SetSizeParameters
from semres.experiments.llm_years import experiment as llm_years
from semres.experiments.llm_years.parameters import Design
from semres.experiments.outcome import Checkpoints
from semres.experiments.vlm_colour import experiment as vlm_colour
from semres.models.subjects.endpoint import KEY, Endpoint
from semres.models.subjects.local import Local
from semres.models.subjects.questions import TooLong
from settings import parameters

ASKED, SECRET = question(["Eve", "Bob"], [1500, 1600], 1590), "sk-planted-secret"
BOB = {"choices": [{"message": {"content": "Bob."}}]}


@pytest.fixture
def server(monkeypatch):
    """Answers with the (status, body, delay) in its `script`, and then with Bob."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            made.seen.append((self.path, self.headers["Authorization"], body))
            status, answer, delay = made.script.pop(0) if made.script else (200, BOB, 0)
            time.sleep(delay)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv(KEY, SECRET)
    made = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    made.seen, made.script, made.url = [], [], f"http://127.0.0.1:{made.server_port}/v1"
    threading.Thread(target=made.serve_forever, args=(0.01,), daemon=True).start()
    yield made
    made.shutdown()


def test_a_busy_or_slow_server_is_tried_again(server):
    server.script += [(429, {}, 0), (200, BOB, 2.5), (503, {}, 0)]
    assert list(Endpoint("big", server.url, 1, pause=0).answer([ASKED])[0]) == [0, 1]
    path, key, body = server.seen[-1]
    assert (len(server.seen), path, key) == (4, "/v1/chat/completions", f"Bearer {SECRET}")
    assert body["model"] == "big" and body["messages"][-1]["content"] == ASKED.text


@pytest.mark.parametrize(
    "script, error, words",
    [
        ([(401, {"error": f"bad key {SECRET}"}, 0)], InputError, f"401.*Check {KEY}"),
        ([(500, {}, 0)] * 2, InputError, "answered 500"),
        ([(200, BOB, 2.5)] * 2, InputError, "raise `timeout`"),
        ([(200, {"hello": 1}, 0)], InputError, "OpenAI-compatible"),
        ([(400, {"error": "maximum context length is 8"}, 0)], TooLong, "too long"),
        ([(200, BOB | {"usage": {"prompt_tokens": 8}}, 0)], TooLong, "read only 8"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(server, script, error, words):
    server.script += script
    with pytest.raises(error, match=words) as caught:
        Endpoint("big", server.url, 1, retries=1, pause=0).answer([ASKED])
    assert SECRET not in str(caught.value)


def test_a_key_in_the_address_is_refused_unsent(server):
    for url in (server.url.replace("//", f"//me:{SECRET}@"), f"{server.url}?key={SECRET}"):
        with pytest.raises(InputError, match=KEY) as caught:
            Endpoint("big", url, 1)
        assert SECRET not in str(caught.value)
    assert not server.seen


def test_images_are_sent_inline_and_likelihood_is_refused(server):
    settings = parameters(
        SetSizeParameters, "vlm_colour", models=["big"], endpoint=server.url, n=[4], trials=1
    )
    with pytest.raises(InputError, match="scoring generate"):
        vlm_colour.TASK.run(Checkpoints(), settings)
    trials = vlm_colour.TASK.run(Checkpoints(), replace(settings, scoring="generate")).tables[
        "trials"
    ]
    parts = server.seen[0][2]["messages"][0]["content"]
    assert [part["type"] for part in parts] == ["image_url", "image_url", "text"]
    assert (
        parts[0]["image_url"]["url"].startswith("data:image/png;base64,")
        and not trials.probability.any()
    )


def test_a_whole_run_writes_the_key_nowhere(server, tmp_path):
    options = f"-p source run -p models big -p scoring generate -p endpoint {server.url} -p centres 2 -p gaps 50 -p step 300"
    command = [
        sys.executable,
        "-m",
        "semres",
        "run",
        "llm_years",
        *options.split(),
        "--out",
        tmp_path,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(server.seen) == 20 and SECRET not in done.stdout + done.stderr
    assert not any(
        SECRET.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )


def test_a_real_server_gives_the_replies_of_the_same_model_run_here(downloaded):
    model = downloaded("HuggingFaceTB/SmolLM2-135M-Instruct")
    questions = [
        trial.question for trial in next(llm_years.batches(parameters(Design, "llm_years")))
    ][:2]
    here = Local(model, "generate", False, "cpu")
    expected = here.replies([here.encode(one)[0] for one in questions])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--device",
        "cpu",
        "--dtype",
        "float32",
    ]
    process = subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        for _ in range(240):
            assert process.poll() is None
            try:
                requests.get(f"http://127.0.0.1:{port}/health", timeout=5)
                break
            except requests.RequestException:
                time.sleep(0.5)
        served = Endpoint(model, f"http://127.0.0.1:{port}/v1", 300)
        assert [served.reply(one) for one in questions] == expected and all(expected)
    finally:
        process.kill()
        process.wait()
