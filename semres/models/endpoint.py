"""A model behind an OpenAI-compatible chat endpoint, such as vLLM, llama.cpp or Ollama."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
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
    Thinks,
    TooLong,
    after_thinking,
    parse,
    spellings,
)

KEY = "SEMRES_API_KEY"  # not OPENAI_API_KEY, which must not go to just any server
_AT_ONCE = 4
_TOO_LONG = re.compile(r"context|too long|maximum.{0,20}(length|tokens)|max-model-len", re.I)
_TOP_TOKENS = 20  # the most that OpenAI's protocol gives
_STRAY_PIECES = 0.01  # probability that may go to the mere beginning of an option

# Fields that not every server knows. One that a server refuses by name is left out from then on.
_OPTIONAL: dict[str, object] = {
    "repetition_penalty": 1.0,  # vLLM would take the model's own
    "frequency_penalty": 0,  # from which `transformers serve` sets the repetition penalty
    "chat_template_kwargs": {"enable_thinking": False, "date_string": f"{TODAY:%d %b %Y}"},
}
# What a server's refusal says, when it asks for each change to the request.
_ASKS_FOR = {
    **{f"no {name}": name for name in _OPTIONAL},
    "no system role": r"system.{0,20}(role|message|prompt|instruction)|role.{0,20}system|roles must",
    "max_completion_tokens": "max_completion_tokens",
}


@dataclass(frozen=True)
class _Reply:
    """What a server sent. `first_tokens` has the likeliest first tokens and their probabilities."""

    text: str | None
    has_thoughts: bool
    tokens_read: int | None
    first_tokens: list[tuple[str, float]]

    @classmethod
    def of(cls, response: requests.Response) -> "_Reply":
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
        return cls(
            text,
            bool(
                thoughts.strip()
                or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            ),
            usage.get("prompt_tokens"),
            [(entry["token"].strip(), float(np.exp(entry["logprob"]))) for entry in top],
        )


class Endpoint:
    """`scoring` is "generate", or "likelihood" if the options are single tokens.

    The chat protocol cannot score an answer that the model did not write. It can only list the
    likeliest first tokens.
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

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        """The probability of each option or, under "generate", 1 for the option that is written."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(self._answer, questions))

    def reply(self, question: Question) -> str:
        """The model's greedy reply."""
        return self._exchange(question)[0]

    def _answer(self, question: Question) -> Floats:
        text, first_tokens = self._exchange(question)
        if self.scoring == "generate":
            return parse(text, question.options)
        if not first_tokens:
            raise InputError(f"{self.url} gives no log probabilities. Use `scoring generate`.")
        return np.array([self._likelihood(option, first_tokens) for option in question.options])

    def _likelihood(self, option: str, first_tokens: list[tuple[str, float]]) -> float:
        """The probability of the first tokens that spell an option; 0 if none is listed."""
        forms = spellings(option)
        whole = sum(chance for token, chance in first_tokens if token in forms)
        pieces = sum(
            chance
            for token, chance in first_tokens
            if token and token not in forms and any(form.startswith(token) for form in forms)
        )
        if pieces > _STRAY_PIECES:
            raise InputError(
                f"{self.name} writes {option!r} in several tokens, and an endpoint gives the "
                "probability of only one. Use `scoring generate`, or single letters as options."
            )
        return whole

    def _exchange(self, question: Question) -> tuple[str, list[tuple[str, float]]]:
        """(the reply, its likeliest first tokens). Asks again whenever another request may serve."""
        changes = set(self._changes)
        response = self._post(self._request(question, changes))
        if response.status_code == 200:
            try:
                reply = self._read(response, question)
                return self._spoken(reply), reply.first_tokens
            except Thinks:
                if "reasoning_effort" in changes:
                    raise
                needed = {"reasoning_effort"}  # the switch of Ollama and of OpenAI
        else:
            said = response.text.replace(self._key, "[key]") if self._key else response.text
            if "reasoning_effort" in changes and "reasoning_effort" in said:
                raise Thinks(self.name)
            needed = {change for change, sign in _ASKS_FOR.items() if re.search(sign, said, re.I)}
            if needed <= changes:
                raise self._refusal(response.status_code, said[:300])
        self._changes |= needed
        return self._exchange(question)

    def _request(self, question: Question, changes: set[str]) -> dict[str, object]:
        merged = question.system and "no system role" in changes
        text = question.as_one_message if merged else question.text
        images = [
            {"type": "image_url", "image_url": {"url": _inline(image)}}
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
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        with requests.Session() as session:
            session.mount(self.url, HTTPAdapter(max_retries=self._retry))
            try:
                return session.post(
                    f"{self.url}/chat/completions",
                    json=body,
                    headers=headers,
                    timeout=self.timeout,
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                raise InputError(
                    f"No answer from {self.url} ({type(error).__name__}) in {self._retry.total} "
                    "retries. Check that the server runs, and run again to resume. If it is only "
                    "slow, raise `timeout`."
                ) from None

    def _read(self, response: requests.Response, question: Question) -> _Reply:
        try:
            reply = _Reply.of(response)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(
                f"{self.url} did not answer as an OpenAI-compatible server. Check the address."
            ) from None
        # Some servers cut a long prompt in silence. A word takes at least one token.
        if reply.tokens_read and reply.tokens_read < len(question.text.split()):
            raise TooLong(
                f"The server read only {reply.tokens_read} tokens of a longer prompt. Raise its "
                "context."
            )
        return reply

    def _spoken(self, reply: _Reply) -> str:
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

    def _refusal(self, status: int, said: str) -> InputError:
        """The error for a request that failed, with the remedy that its status calls for."""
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


def _inline(image: Image) -> str:
    stream = BytesIO()
    image.save(stream, "png")
    return "data:image/png;base64," + b64encode(stream.getvalue()).decode()
