"""A causal, encoder-decoder or image-text model of transformers, run on this machine."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import torch
from jinja2 import TemplateError

from semres.checks import Floats
from semres.errors import InputError
from semres.models.devices import choose_device
from semres.models.pretrained import loading, quiet
from semres.models.subjects.likelihood import Prompt, Reader
from semres.models.subjects.loading import TOO_LARGE, load
from semres.models.subjects.questions import REPLY_TOKENS, Question, TooLong, parse

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

Way = Callable[[Sequence[Prompt]], list[list[float]]]
_BATCH = 16


class Local:
    """`scoring` is "likelihood" or "generate". `sees` asks for a model that takes images."""

    def __init__(self, name: str, scoring: str, sees: bool, device: str = "auto") -> None:
        self.name = name
        self.scoring = scoring
        self.sees = sees
        target = choose_device(device)
        with loading(name), quiet():
            self.model, self.processor = load(name, sees, target)
        self.tokenizer = self.processor.tokenizer if sees else self.processor
        self.reader = Reader(self.model, _word_ends(self.tokenizer).to(target))
        text = self.model.config.get_text_config()
        limits = [getattr(text, key, None) for key in ("max_position_embeddings", "n_positions")]
        self.context = min(filter(None, [*limits, self.tokenizer.model_max_length]))
        self._window = getattr(text, "sliding_window", None) or self.context
        self._checked: dict[str, bool] = {}

    def answer(self, questions: Sequence[Question]) -> list[Floats]:
        """The probability of each option or, under "generate", 1 for the option that is written."""
        encoded = [self.encode(question) for question in questions]
        prompts = [prompt for prompt, _ in encoded]
        try:
            with torch.no_grad(), quiet():
                if self.scoring == "generate":
                    replies = zip(self.replies(prompts), questions, strict=True)
                    return [parse(reply, question.options) for reply, question in replies]
                chances = self.way(prompts)(prompts)
        except torch.OutOfMemoryError:
            raise InputError(f"{self.name} ran out of memory. {TOO_LARGE}") from None
        return [
            np.bincount(option_of_spelling, of_spellings).astype(float)
            for (_, option_of_spelling), of_spellings in zip(encoded, chances, strict=True)
        ]

    def encode(self, question: Question) -> tuple[Prompt, list[int]]:
        """The prompt, and the option that each of its answers spells."""
        text, templated = self._text(question)
        if self.sees:
            tensors = dict(
                self.processor(
                    text=text,
                    images=question.images(),
                    return_tensors="pt",
                    add_special_tokens=not templated,
                )
            )
            tokens = tensors.pop("input_ids")[0].tolist()
            tensors.pop("attention_mask", None)
        else:
            tensors = {}
            tokens = self.tokenizer.encode(text, add_special_tokens=not templated, verbose=False)
        has_encoder = self.model.config.is_encoder_decoder
        space = " " if text.endswith(":") and not has_encoder else ""
        spellings = {
            tuple(self.tokenizer.encode(space + form, add_special_tokens=False)): place
            for place, option in enumerate(question.options)
            for form in (
                [option, option.lower(), option.capitalize()] if len(option) > 1 else [option]
            )
        }
        if len(set(spellings.values())) < len(question.options):
            raise InputError(f"The tokenizer of {self.name} cannot tell the options apart.")
        prompt = Prompt(tuple(tokens), list(spellings), tensors)
        if has_encoder:  # the reply goes to the decoder, and takes none of the encoder's context
            needed = len(tokens)
        elif self.scoring == "generate":
            needed = len(tokens) + REPLY_TOKENS
        else:
            needed = prompt.length
        if needed > self.context:
            raise TooLong(f"A prompt needs {needed} tokens, and {self.name} reads {self.context}.")
        return prompt, list(spellings.values())

    def way(self, prompts: Sequence[Prompt]) -> Way:
        """The fastest way that gives what the plain one does, tried on the first prompts.

        Some architectures ignore a mask or the positions that they are given, with no error.
        """
        reader = self.reader
        packs = not (self.sees or self.model.config.is_encoder_decoder)
        packs = packs and max(prompt.length for prompt in prompts) <= self._window
        few = [Prompt(p.tokens, p.answers[:2], p.extra) for p in prompts[: 1 if self.sees else 2]]
        slack = 1e-3 if self.model.dtype == torch.float32 else 0.3  # of a log-probability
        for way in [reader.packed, reader.continued] if packs else [reader.continued]:
            if way.__name__ not in self._checked:
                expected = np.hstack(reader.plain(few))
                self._checked[way.__name__] = False
                with suppress(TypeError, ValueError, RuntimeError, AttributeError, IndexError):
                    self._checked[way.__name__] = np.allclose(
                        np.hstack(way(few)), expected, slack, 1e-30
                    )
            if self._checked[way.__name__]:
                return way
        return reader.plain

    def replies(self, prompts: Sequence[Prompt]) -> list[str]:
        """Greedy replies of at most REPLY_TOKENS tokens."""
        size = 1 if self.sees else _BATCH
        has_encoder = self.model.config.is_encoder_decoder
        tokenizer = self.tokenizer
        replies = []
        for start in range(0, len(prompts), size):
            if self.sees:
                inputs = self.reader.inputs(prompts[start])
            else:
                rows = {"input_ids": [list(p.tokens) for p in prompts[start : start + size]]}
                side = "right" if has_encoder else "left"
                inputs = tokenizer.pad(rows, padding_side=side, return_tensors="pt").to(
                    self.model.device
                )
            generated = self.model.generate(
                **inputs,
                max_new_tokens=REPLY_TOKENS,
                do_sample=False,
                pad_token_id=tokenizer.pad_token_id,
            )
            skipped = 0 if has_encoder else inputs["input_ids"].shape[1]
            replies += tokenizer.batch_decode(generated[:, skipped:], skip_special_tokens=True)
        return replies

    def _text(self, question: Question) -> tuple[str, bool]:
        """(the prompt, whether a chat template wrote it)."""
        if not self.processor.chat_template:
            if self.sees:
                raise InputError(
                    f"{self.name} has no chat template to place images. Use an instruction-tuned model."
                )
            if self.model.config.is_encoder_decoder:
                return question.text, False
            return f"{question.text}\nAnswer:", False

        def chat(*turns: tuple[str, object]) -> tuple[str, bool]:
            messages = [{"role": role, "content": content} for role, content in turns if content]
            return self.processor.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True
            ), True

        if self.sees:
            images = [{"type": "image"} for _ in question.images()]
            return chat(("user", [*images, {"type": "text", "text": question.text}]))
        try:
            return chat(("system", question.system), ("user", question.text))
        except TemplateError:  # Gemma 2 has no system role
            return chat(("user", f"{question.system}\n\n{question.text}"))


def _word_ends(tokenizer: "PreTrainedTokenizerBase") -> torch.Tensor:
    """1 for each token that, written after a word, does not go on with it."""
    anchor = tokenizer.encode("word", add_special_tokens=False)
    start = len(tokenizer.decode(anchor))
    texts = tokenizer.batch_decode([[*anchor, token] for token in range(len(tokenizer))])
    return torch.tensor([float(not text[start : start + 1].isalnum()) for text in texts])
