"""The endpoint subject, against a scripted server and a real one, both on loopback."""

import json
import math
import multiprocessing
import socket
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import requests

import book_copy
import tiny_models
from semres import InputError
from semres.checkpoints import Checkpoints
from semres.cli import main
from semres.models.endpoint import KEY, Endpoint
from semres.models.local import Local
from semres.models.questions import Thinks, TooLong
from semres_book.language.births import question
from semres_book.language.llm_years import experiment as llm_years
from semres_book.vision.vlm_colour import experiment as vlm_colour
from settings import parameters

ASKED, SECRET = question(["Eve", "Bob"], [1500, 1600], 1590), "sk-planted-secret"


def replying(content, first_tokens=None, **fields):
    top = [{"token": token, "logprob": math.log(p)} for token, p in (first_tokens or {}).items()]
    logprobs = {"content": [{"top_logprobs": top}]} if top else None
    return {"choices": [{"message": {"content": content, **fields}, "logprobs": logprobs}]}


BOB = replying("Bob.")


@pytest.fixture
def server(monkeypatch):
    """Answers with the (status, body) in its `script`, and then as its `rule` says.

    In place of a status, None makes it say nothing until the test ends.
    """
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            made.seen.append((self.path, self.headers["Authorization"], body))
            status, answer = made.script.pop(0) if made.script else made.rule(body)
            if status is None:
                ended.wait()
                return
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setenv(KEY, SECRET)
    made = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    made.seen, made.script, made.url = [], [], f"http://127.0.0.1:{made.server_port}/v1"
    made.rule = lambda body: (200, BOB)
    threading.Thread(target=made.serve_forever, args=(0.01,), daemon=True).start()
    yield made
    ended.set()
    made.shutdown()
    made.server_close()


def test_a_busy_or_slow_server_is_tried_again(server):
    server.script += [(429, {}), (None, {}), (503, {})]
    assert list(Endpoint("big", server.url, 1, pause=0).answer([ASKED])[0]) == [0, 1]
    path, key, body = server.seen[-1]
    assert (len(server.seen), path, key) == (4, "/v1/chat/completions", f"Bearer {SECRET}")
    assert body["model"] == "big" and body["messages"][-1]["content"] == ASKED.text


@pytest.mark.parametrize(
    "script, error, words",
    [
        ([(401, {"error": f"bad key {SECRET}"})], InputError, f"401.*Check {KEY}"),
        ([(404, {"error": "no such model"})], InputError, "404.*Check the address"),
        ([(429, {})] * 2, InputError, "429.*rate limit.*later to resume.$"),
        ([(500, {})] * 2, InputError, "answered 500.*server failed"),
        ([(400, {"error": "temperature must be 1"})], InputError, "be 1.*refused the request"),
        ([(None, {})] * 2, InputError, "raise `timeout`"),
        ([(200, {"hello": 1})], InputError, "OpenAI-compatible"),
        ([(200, replying(None))], InputError, "no text"),
        ([(400, {"error": "maximum context length is 8"})], TooLong, "too long"),
        ([(200, BOB | {"usage": {"prompt_tokens": 8}})], TooLong, "read only 8"),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(server, script, error, words):
    server.script += script
    with pytest.raises(error, match=words) as caught:
        Endpoint("big", server.url, 0.05 if None in script[0] else 30, 1, 0).answer([ASKED])
    assert SECRET not in str(caught.value)
    assert ("address" in str(caught.value)) == ("address" in words or "OpenAI" in words)


def test_a_request_is_fitted_to_what_the_server_refuses_and_stays_so(server):
    def strict(body):
        if body["messages"][0]["role"] == "system":
            return 400, {"message": "System role not supported"}
        if "max_tokens" in body:
            return 400, {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}
        if "chat_template_kwargs" in body:
            return 400, {"message": "Unrecognized request argument: chat_template_kwargs"}
        return 200, BOB

    server.rule = strict
    subject = Endpoint("big", server.url, 30)
    assert np.array_equal(subject.answer([ASKED] * 6), [[0, 1]] * 6)
    first, asked = server.seen[0][2], len(server.seen)
    assert first["chat_template_kwargs"] == {"enable_thinking": False, "date_string": "26 Jul 2024"}
    subject.answer([ASKED])
    (_, _, last), *more = server.seen[asked:]
    assert last["messages"] == [{"role": "user", "content": f"{ASKED.system}\n\n{ASKED.text}"}]
    assert (last["max_completion_tokens"], last["repetition_penalty"], more) == (25, 1, [])


@pytest.mark.parametrize(
    "thinking",
    [
        replying("<think>Eve was born in"),
        replying("Eve, perhaps.</think>"),
        replying(None, reasoning_content="Eve was born in"),
        replying("", reasoning="Eve was born in"),
        replying("") | {"usage": {"completion_tokens_details": {"reasoning_tokens": 25}}},
    ],
)
def test_thinking_is_turned_off_or_else_stops_the_run(server, thinking):
    server.rule = lambda body: (200, BOB if body.get("reasoning_effort") == "none" else thinking)
    assert list(Endpoint("big", server.url, 30).answer([ASKED])[0]) == [0, 1]
    for again in [(200, thinking), (400, {"error": "reasoning_effort must be low or high"})]:
        server.script += [(200, thinking), again]
        with pytest.raises(Thinks, match="big thinks before it answers"):
            Endpoint("big", server.url, 30).answer([ASKED])


def test_a_finished_thought_is_no_part_of_the_answer(server):
    server.rule = lambda _: (200, replying("<think>Not Eve.</think> Bob", {"<think>": 1}))
    assert list(Endpoint("big", server.url, 30).answer([ASKED])[0]) == [0, 1]
    with pytest.raises(Thinks):
        Endpoint("big", server.url, 30, scoring="likelihood").answer([ASKED])


def test_log_probabilities_are_used_only_for_options_that_are_single_tokens(server):
    subject = Endpoint("big", server.url, 30, scoring="likelihood")
    tokens = {"Bob": 0.5, " bob": 0.1, "Eve": 0.2, "Bobby": 0.1, "The": 0.1}
    server.script.append((200, replying("Bob", tokens)))
    assert subject.answer([ASKED])[0] == pytest.approx([0.2, 0.6])
    assert server.seen[0][2]["logprobs"] and server.seen[0][2]["top_logprobs"] == 20
    server.script.append((200, replying("Bob", {"Bob": 0.6, "Ev": 0.3})))
    with pytest.raises(InputError, match="'Eve' in several tokens.*scoring generate"):
        subject.answer([ASKED])


def test_ask_resumes_after_a_rate_limit_and_asks_nothing_twice(server, tmp_path):
    def choose_the_first(body):
        return 200, replying(body["messages"][0]["content"][0])

    def until_the_quota_ends(body):
        return choose_the_first(body) if len(server.seen) <= 32 else (402, {"error": "no credit"})

    out = tmp_path / "trials.csv"
    command = ["ask", "--model", "big", "--endpoint", server.url, "--values", "1..50", "--n", "2"]
    command += ["--item", "{name}: {value}.", "--question", "{probe}?", "--sets", "16"]
    server.rule = until_the_quota_ends
    with pytest.raises(SystemExit, match="2"):
        main([*command, "--out", str(out)])
    assert not out.exists()
    server.rule, server.seen = choose_the_first, []
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--out", str(out)])
    table = pd.read_csv(out)
    assert len(server.seen) == 32 and table.trial.nunique() == 64
    assert table.probability.tolist() == [1, 0] * 64
    assert list(tmp_path.iterdir()) == [out] and SECRET not in out.read_text()


def test_a_key_in_the_address_is_refused_unsent(server):
    for url in (server.url.replace("//", f"//me:{SECRET}@"), f"{server.url}?key={SECRET}"):
        with pytest.raises(InputError, match=KEY) as caught:
            Endpoint("big", url, 1)
        assert SECRET not in str(caught.value)
    assert not server.seen


def test_images_are_sent_inline_and_likelihood_needs_log_probabilities(server):
    settings = parameters("vlm_colour", models=["big"], endpoint=server.url, n=[4], trials=1)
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
    command = f"run llm_years {options} --out ."
    done = book_copy.semres(*command.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert len(server.seen) == 20 and SECRET not in done.stdout + done.stderr
    assert not any(
        SECRET.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()
    )


# A forked process has torch and transformers imported already, which is most of a server's work.
PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def transformers_serve(port):
    """The command `transformers serve`, whose own process for the model is started as this one."""
    import torch
    from huggingface_hub import constants
    from transformers.cli.transformers import app

    constants.HF_HUB_OFFLINE = True
    torch.set_num_threads(1)  # torch's threads do not survive a fork
    multiprocessing.get_context = lambda method=None: PROCESSES
    app(f"serve --host 127.0.0.1 --port {port} --device cpu --dtype float32".split())


def test_a_real_server_gives_the_replies_of_the_same_model_run_here(tmp_path):
    """The model ships a repetition penalty, which both must turn off."""
    model = tiny_models.language_model(tmp_path, "llama")
    tiny_models.ship(model, repetition_penalty=5.0)
    questions = [trial.question for trial in next(llm_years.batches(parameters("llm_years")))][:2]
    here = Local(model, "generate", False, "cpu")
    expected = here.replies([here.encode(one)[0] for one in questions])
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = PROCESSES.Process(target=transformers_serve, args=[port])
    process.start()
    try:
        for _ in range(600):
            assert process.is_alive()
            try:
                requests.get(f"http://127.0.0.1:{port}/health", timeout=5)
                break
            except requests.RequestException:
                time.sleep(0.2)
        served = Endpoint(model, f"http://127.0.0.1:{port}/v1", 300)
        assert [served.reply(one) for one in questions] == expected and all(expected)
    finally:
        process.kill()
        process.join()
