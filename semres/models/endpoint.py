"""A model behind an OpenAI-compatible chat endpoint, such as vLLM, llama.cpp or Ollama."""

import os
import re
import time
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from multiprocessing.pool import ThreadPool
from secrets import token_hex
from threading import Event
from urllib.parse import urlsplit

import numpy as np
import requests
from PIL.Image import Image
from requests.adapters import HTTPAdapter, Retry

from semres.checks import Floats
from semres.errors import InputError
from semres.models.questions import (
    REPLY_TOKENS,
    TODAY,
    Question,
    Reply,
    Thinks,
    TooLong,
    after_thinking,
    spellings,
)

_Tokens = list[tuple[str, float]]  # each with its probability

KEY = "SEMRES_API_KEY"  # not OPENAI_API_KEY, which must not go to just any server
_AT_ONCE = 4
_TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|too long|maximum.{0,20}(length|tokens)|max.model.len", re.I
)
_TOP_TOKENS = 20  # the most that OpenAI's protocol gives
_STRAY_PIECES = 0.01  # probability that may go to the mere beginning of an option
_OPENING_WORDS = {"a", "an", "i", "the"}  # which begin many a reply, and also some names
# What a server may add to a model's name: a folder, a file's suffix, a tag, a revision or a date.
_FULL_NAME = r"(.*[/\\])?{}(\.gguf|:latest|@.+|-\d[\d-]{{3,}})?"

# Fields that not every server knows. One that a server refuses by name is left out from then on.
_OPTIONAL: dict[str, object] = {
    "repetition_penalty": 1.0,  # vLLM would take the model's own
    "frequency_penalty": 0,  # from which `transformers serve` sets the repetition penalty
    "chat_template_kwargs": {"enable_thinking": False, "date_string": f"{TODAY:%d %b %Y}"},
}
# What a server's refusal says, when it asks for each change to the request.
_ASKS_FOR = {
    "no repetition_penalty": "repetition_penalty",
    "no frequency_penalty": "frequency_penalty",
    "no chat_template_kwargs": "chat_template",  # all that vLLM names, with Mistral's tokenizer
    "no system role": r"system.{0,20}(role|message|prompt|instruction)|role.{0,20}system|roles must",
    "max_completion_tokens": "max_completion_tokens",
}


@dataclass(frozen=True)
class _Completion:
    """What a server sent. `first_tokens` are the likeliest ways to begin."""

    model: str | None
    text: str | None
    is_cut_off: bool
    has_thoughts: bool
    tokens_read: int
    first_tokens: _Tokens

    @classmethod
    def of(cls, response: requests.Response) -> "_Completion":
        answer = response.json()
        choice = answer["choices"][0]
        message = choice["message"]
        usage = answer.get("usage") or {}
        text = message["content"]
        if not isinstance(text, str | None):
            raise TypeError(text)
        positions = (choice.get("logprobs") or {}).get("content")
        top = positions[0]["top_logprobs"] if positions else []
        thoughts = message.get("reasoning_content") or message.get("reasoning") or ""
        # Some servers count cached tokens in `prompt_tokens`, and some do not.
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return cls(
            (answer.get("model") or "").strip() or None,
            text,
            choice.get("finish_reason") in ("length", "content_filter"),
            bool(
                thoughts.strip()
                or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            ),
            (usage.get("prompt_tokens") or 0) + cached,
            [(entry["token"].strip(), float(np.exp(entry["logprob"]))) for entry in top],
        )


class Endpoint:
    """`scoring` is "generate", or "likelihood" if the options are single tokens.

    The chat protocol cannot score an answer that the model did not write. It can only list the
    likeliest first tokens. `answered_by` is the server's name for the model that has answered.
    """

    def __init__(
        self,
        name: str,
        url: str,
        timeout: float,
        retries: int = 4,
        pause: float = 1.0,
        scoring: str = "generate",
    ) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in url or parts.query or not parts.netloc:
            raise InputError(
                "`endpoint` must be a plain address such as http://localhost:8000/v1. It is stored "
                f"with the results, so a key belongs in the environment variable {KEY}."
            )
        self.name = name
        self.url = url.rstrip("/")
        self.timeout = timeout
        self.scoring = scoring
        self.answered_by: str | None = None
        self._key = os.environ.get(KEY, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{KEY} has a space or a character that no key has. Set it again.")
        self._retry = Retry(
            retries,
            backoff_factor=pause,
            status_forcelist=(408, 429, 500, 502, 503, 504),
            allowed_methods=None,
            raise_on_status=False,
        )
        self._changes: set[str] = set()  # to the request, which this server has proved to need
        self._most_read = 0  # tokens of one prompt, so its context is at least as long

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        """The probability of each option or, under "generate", 1 for the option that is written."""
        has_failed = Event()

        def unless_failed(question: Question) -> Floats:
            try:
                return np.empty(0) if has_failed.is_set() else self._answer(question)
            except Exception:
                has_failed.set()
                raise

        # Unlike a ThreadPoolExecutor, it does not wait for its threads after Ctrl-C.
        with ThreadPool(_AT_ONCE) as pool:
            return pool.map(unless_failed, questions, chunksize=1)

    def reply(self, question: Question) -> Reply:
        """The model's greedy reply."""
        return self._exchange(question)[0]

    def _answer(self, question: Question) -> Floats:
        try:
            reply, first_tokens = self._exchange(question)
        except TooLong:  # a busy server may say so in passing
            time.sleep(self._retry.backoff_factor)
            reply, first_tokens = self._exchange(question)
        if self.scoring == "generate":
            return reply.choice(question.options)
        if not first_tokens:
            raise InputError(f"{self.url} gives no log probabilities. Use `scoring generate`.")
        return self._likelihoods(question.options, reply.text.lstrip(), first_tokens)

    def _likelihoods(self, options: Sequence[str], text: str, first_tokens: _Tokens) -> Floats:
        """The probability of the first tokens that spell each option; 0 if none is listed."""
        written = max(first_tokens, key=lambda entry: entry[1])[0]
        if text.startswith(written) and not _begins_with(text, written):  # "Bob", of "Bobby"
            first_tokens = [entry for entry in first_tokens if entry[0] != written]
        listed = {token for token, _ in first_tokens}
        words = _OPENING_WORDS | {"", *(option.lower() for option in options)}
        for option in options:
            unlisted = [form for form in spellings(option) if form not in listed]
            pieces = sum(
                chance
                for token, chance in first_tokens
                if token.lower() not in words and any(form.startswith(token) for form in unlisted)
            )
            if pieces > _STRAY_PIECES or any(
                written and form.startswith(written) and _begins_with(text, form)
                for form in unlisted
            ):
                raise InputError(
                    f"{self.name} writes {option!r} in several tokens, and an endpoint gives the "
                    "probability of only one. Use `scoring generate`, or single letters as options."
                )
        return np.array(
            [
                sum(chance for token, chance in first_tokens if token in spellings(option))
                for option in options
            ],
            dtype=float,
        )

    def _exchange(self, question: Question) -> tuple[Reply, _Tokens]:
        """(the reply, its likeliest first tokens). Asks again whenever another request may serve."""
        changes = set(self._changes)
        response = self._post(self._request(question, changes))
        if response.status_code == 200:
            sent = self._read(response)
            self._require_same_model(sent.model or self.name)
            self._require_read_whole(question, sent.tokens_read, changes)
            try:
                return Reply(self._without_thoughts(sent), sent.is_cut_off), sent.first_tokens
            except Thinks:
                if "reasoning_effort" in changes:
                    raise
                needed = {"reasoning_effort"}  # the switch of Ollama and of OpenAI
        else:
            said = self._without_key(response.text)
            if "reasoning_effort" in changes and "reasoning_effort" in said:
                raise Thinks(self.name)
            needed = {change for change, sign in _ASKS_FOR.items() if re.search(sign, said, re.I)}
            if needed <= changes:
                raise self._refusal(response)
        self._changes |= needed
        return self._exchange(question)

    def _request(self, question: Question, changes: set[str]) -> dict[str, object]:
        merged = question.system and "no system role" in changes
        text = question.as_one_message if merged else question.text
        images = [
            {"type": "image_url", "image_url": {"url": _as_data_uri(image)}}
            for image in question.images()
        ]
        content = [*images, {"type": "text", "text": text}] if images else text
        messages = [{"role": "user", "content": content}]
        if question.system and not merged:
            messages.insert(0, {"role": "system", "content": question.system})
        limit = "max_completion_tokens" if "max_completion_tokens" in changes else "max_tokens"
        request = {
            "model": self.name,
            "messages": messages,
            limit: REPLY_TOKENS,
            "temperature": 0,
            "stream": False,
            **{name: value for name, value in _OPTIONAL.items() if f"no {name}" not in changes},
        }
        if "reasoning_effort" in changes:
            request["reasoning_effort"] = "none"
        if self.scoring == "likelihood":
            request |= {"logprobs": True, "top_logprobs": _TOP_TOKENS}
        return request

    def _post(self, body: Mapping[str, object]) -> requests.Response:
        try:
            return self._send("POST", "chat/completions", body, self._retry)
        except requests.RequestException as error:
            raise InputError(
                f"No answer from {self.url} ({type(error).__name__}) in {self._retry.total} "
                "retries. Check that the server runs, and run again to resume. If it is only "
                "slow, raise `timeout`."
            ) from None

    def _send(
        self, method: str, path: str, body: Mapping[str, object] | None, retry: Retry | int
    ) -> requests.Response:
        def with_key(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if self._key:
                request.headers["Authorization"] = f"Bearer {self._key}"
            return request

        with requests.Session() as session:
            session.mount(self.url, HTTPAdapter(max_retries=retry))
            session.auth = with_key  # with no `auth`, requests would send a password from ~/.netrc
            return session.request(
                method, f"{self.url}/{path}", json=body, timeout=self.timeout, allow_redirects=False
            )

    def _read(self, response: requests.Response) -> _Completion:
        if response.status_code != 200:
            raise self._refusal(response)
        try:
            completion = _Completion.of(response)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{self.url} did not answer as an OpenAI-compatible server. Check the address."
            ) from None
        self._most_read = max(self._most_read, completion.tokens_read)
        return completion

    @cached_property
    def _served(self) -> list[str]:
        """The models that the server lists; none if it has no such list."""
        try:
            return [
                str(model["id"]) for model in self._send("GET", "models", None, 0).json()["data"]
            ]
        except (requests.RequestException, ValueError, LookupError, TypeError):
            return []

    def _require_same_model(self, signed: str) -> None:
        """llama.cpp answers for any name, and its older releases sign with the name that was asked."""
        who = self._served[0] if signed == self.name and len(self._served) == 1 else signed
        is_full_name = re.fullmatch(_FULL_NAME.format(re.escape(self.name)), who, re.I)
        if not (is_full_name or self.name in self._served):
            raise InputError(
                f"{who!r} answered at {self.url}, and not {self.name!r}. Serve the model that you "
                f"want or, if this is the one, ask for it as {who!r}."
            )
        self.answered_by = self.answered_by or who
        if who != self.answered_by:
            raise InputError(
                f"Both {self.answered_by!r} and {who!r} answered for {self.name!r}. Ask for one of "
                "them by its own name."
            )

    def _require_read_whole(self, question: Question, tokens_read: int, changes: set[str]) -> None:
        """Some servers cut a long prompt in silence. A word takes at least one token.

        Others leave cached tokens out of their count. No cache holds a prompt that begins at random.
        """
        words = len(question.text.split())
        if tokens_read and self._most_read < words:
            fresh = replace(question, system=f"{token_hex(4)} {question.system}")
            if not question.system:
                fresh = replace(question, text=f"{token_hex(4)} {question.text}")
            if self._read(self._post(self._request(fresh, changes))).tokens_read < words:
                raise TooLong(
                    f"The server read only {tokens_read} tokens of a longer prompt. Raise its context."
                )

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _without_thoughts(self, reply: _Completion) -> str:
        """The text that is the model's answer. Under "likelihood", no thought may come before it."""
        text = after_thinking(reply.text or "", self.name)
        thought = reply.has_thoughts or text != (reply.text or "")
        if thought and (self.scoring == "likelihood" or not text.strip()):
            raise Thinks(self.name)
        if reply.text is None:
            raise InputError(
                f"{self.name} sent a reply with no text. It may have been filtered, or have spent "
                f"its {REPLY_TOKENS} tokens on thinking. See the server's log, and turn thinking off."
            )
        return text

    def _refusal(self, response: requests.Response) -> InputError:
        """The error for a request that failed, with the remedy that its status calls for."""
        status, said = response.status_code, self._without_key(response.text)[:300]
        if status in (400, 413, 422) and _TOO_LONG.search(said):
            return TooLong(f"{self.name} refused a prompt as too long: {said}")
        if status in (401, 403):
            remedy = f"Check {KEY}, and that it may use this model."
        elif status in (402, 429):
            remedy = "Its rate limit or your quota is used up. Run again later to resume."
        elif status == 408 or status >= 500:
            remedy = "The server failed or is too busy. See its log, and run again to resume."
        elif "logprobs" in said:
            remedy = "It gives no log probabilities. Use `scoring generate`."
        elif status in (400, 413, 422):
            remedy = "It refused the request for that reason. Change its settings, or the model."
        else:
            remedy = "Check the address and the model's name."
        return InputError(f"{self.url} answered {status}: {said} {remedy}")


def _begins_with(text: str, word: str) -> bool:
    return text.startswith(word) and not text[len(word) : len(word) + 1].isalnum()


def _as_data_uri(image: Image) -> str:
    stream = BytesIO()
    image.save(stream, "png")
    return "data:image/png;base64," + b64encode(stream.getvalue()).decode()
