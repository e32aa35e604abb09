"""A model behind an OpenAI-compatible chat endpoint, such as vLLM, llama.cpp or Ollama."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from urllib.parse import urlsplit

import requests
from PIL.Image import Image
from requests.adapters import HTTPAdapter, Retry

from semres.checks import Floats
from semres.errors import InputError
from semres.models.subjects.questions import REPLY_TOKENS, Question, TooLong, parse

KEY = "SEMRES_API_KEY"  # not OPENAI_API_KEY, which must not go to just any server
_AT_ONCE = 4
_TOO_LONG = re.compile(r"context|too long|maximum.{0,20}(length|tokens)", re.IGNORECASE)


class Endpoint:
    """Its replies are parsed: the chat protocol cannot score an answer that the model did not write."""

    def __init__(
        self, name: str, url: str, timeout: float, retries: int = 4, pause: float = 1.0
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

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        """1 for the option that each reply names."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            replies = zip(pool.map(self.reply, questions), questions, strict=True)
            return [parse(reply, question.options) for reply, question in replies]

    def reply(self, question: Question) -> str:
        """The model's greedy reply."""
        images = [
            {"type": "image_url", "image_url": {"url": _inline(image)}}
            for image in question.images()
        ]
        content = [*images, {"type": "text", "text": question.text}] if images else question.text
        system = [{"role": "system", "content": question.system}] if question.system else []
        body = {
            "model": self.name,
            "messages": [*system, {"role": "user", "content": content}],
            "max_tokens": REPLY_TOKENS,
            "temperature": 0,
            "stream": False,
        }
        response = self._post(body)
        if response.status_code != 200:
            said = self._without_key(response.text)[:300]
            if response.status_code in (400, 413, 422) and _TOO_LONG.search(said):
                raise TooLong(f"{self.name} refused a prompt as too long: {said}")
            remedy = (
                f"Check {KEY}."
                if response.status_code in (401, 403)
                else "Check the address and the model's name."
            )
            raise InputError(f"{self.url} answered {response.status_code}: {said} {remedy}")
        try:
            answer = response.json()
            text = answer["choices"][0]["message"]["content"] or ""
            tokens_read = (answer.get("usage") or {}).get("prompt_tokens")
        except (ValueError, LookupError, TypeError):
            raise InputError(
                f"{self.url} did not answer as an OpenAI-compatible server. Check the address."
            ) from None
        # Some servers cut a long prompt in silence. A word takes at least one token.
        if tokens_read and tokens_read < len(question.text.split()):
            raise TooLong(
                f"The server read only {tokens_read} tokens of a longer prompt. Raise its context."
            )
        return str(text)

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
                    "retries. Check that the server runs, and run again to resume. If it is only slow, "
                    "raise `timeout`, which starts afresh."
                ) from None

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _inline(image: Image) -> str:
    stream = BytesIO()
    image.save(stream, "png")
    return "data:image/png;base64," + b64encode(stream.getvalue()).decode()
