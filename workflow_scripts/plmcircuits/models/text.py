"""Llama-style text models through `transformers`. A head's output is its slice of the output projection's input."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from plmcircuits.errors import InputError, warn
from plmcircuits.models.batches import finite
from plmcircuits.models.devices import use_precision
from plmcircuits.progress import progress

type HeadTap = Callable[[int, Tensor], Tensor]  # (layer, [batch, pos, head, d_head]) -> the value to continue with
type Push = Callable[[int], Tensor]  # step -> [variant, prompt or 1, all heads, d_head], added at the last position

_TOKENS = {"cpu": 1024, "cuda": 16_384}
_ROWS = 128


class TextModel:
    """A frozen causal model and its tokenizer. No code from a checkpoint is run, nor kernels from the hub."""

    def __init__(self, folder: Path, device: torch.device, precision: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        options = {"local_files_only": True, "trust_remote_code": False}
        dtype = use_precision(precision)
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
            self.network, loading = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype=dtype, output_loading_info=True, use_kernels=False, **options
            )
            self.projections = [layer.self_attn.o_proj for layer in self.network.model.layers]
        except Exception as error:  # transformers raises many types for a folder that it cannot load
            raise InputError(
                f"{folder}: not a Llama-style text model ({str(error).partition(chr(10))[0][:200]}). Name one such as "
                "HuggingFaceTB/SmolLM2-135M-Instruct, or give proteins in a column named sequence."
            ) from None
        if loading["missing_keys"]:
            raise InputError(f"{folder}: the weights lack {min(loading['missing_keys'])}. Copy the checkpoint again.")
        self.network.to(device).eval().requires_grad_(False)
        self.device, self.heads = device, int(self.network.config.num_attention_heads)

    @contextmanager
    def _tapped(self, tap: HeadTap) -> Iterator[None]:
        def hook(layer: int) -> Callable[[Any, tuple[Tensor]], Tensor]:
            return lambda _, inputs: tap(layer, inputs[0].unflatten(-1, (self.heads, -1))).flatten(2)

        handles = [module.register_forward_pre_hook(hook(layer)) for layer, module in enumerate(self.projections)]
        try:
            yield
        finally:
            for handle in handles:
                handle.remove()

    def _encode(self, text: str) -> list[int]:
        """A user's text stays text, even where it spells a special token."""
        return self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]

    def _padded(self, rows: Sequence[list[int]], left: bool) -> tuple[Tensor, Tensor]:
        width = max(map(len, rows))
        if width > (limit := self.network.config.max_position_embeddings):
            raise InputError(f"A text of {width:,} tokens is over the model's limit of {limit:,}. Lower max_tokens.")
        filled = [[-1] * (width - len(row)) + row if left else row + [-1] * (width - len(row)) for row in rows]
        tokens = torch.tensor(filled, device=self.device)
        return tokens.clamp(min=0), tokens >= 0

    def shorten(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        """Each text's first tokens, with a warning. Cutting the text itself leaves a template whole."""
        encoded = [self._encode(f" {text}") for text in texts]
        if cut := sum(len(tokens) > max_tokens for tokens in encoded):
            warn(f"reading only the first {max_tokens} tokens of {cut} of {len(texts)} texts; see max_tokens")
        return [
            text if len(tokens) <= max_tokens else self.tokenizer.decode(tokens[:max_tokens]).strip(" \ufffd") or text
            for text, tokens in zip(texts, encoded, strict=True)
        ]

    def pooled_heads(self, texts: Sequence[str], pooling: str) -> np.ndarray:
        """[text, layer, head, d_head]: the `mean` over the tokens after BOS, or the `last` token's."""
        start = [] if self.tokenizer.bos_token_id is None else [self.tokenizer.bos_token_id]
        rows = [start + self._encode(f" {text}") for text in texts]
        order = sorted(range(len(rows)), key=lambda i: -len(rows[i]))
        parts: list[Tensor] = []
        with progress(None, "pooling", "texts", len(rows)) as bar:
            while (done := sum(map(len, parts))) < len(order):
                indices = order[done : done + max(1, _TOKENS[self.device.type] // len(rows[order[done]]))]
                parts.append(self._pool([rows[i] for i in indices], len(start), pooling))
                bar.update(len(indices))
        return finite(torch.cat(parts), "head outputs")[np.argsort(order)]

    def _pool(self, rows: Sequence[list[int]], skipped: int, pooling: str) -> Tensor:
        tokens, real = self._padded(rows, left=False)
        index = torch.arange(tokens.shape[1], device=self.device)
        read = real & (index >= skipped) if pooling == "mean" else index == real.sum(1, keepdim=True) - 1
        layers = []

        def keep(_: int, heads: Tensor) -> Tensor:
            layers.append(torch.einsum("bp,bphd->bhd", read / read.sum(1, keepdim=True), heads.float()))
            return heads

        with self._tapped(keep):
            self.network.model(tokens, use_cache=False)  # causal attention never reaches padding on the right
        return torch.stack(layers, 1).cpu()

    def _chat(self, prompt: str) -> list[int]:
        """One user turn with no system prompt, or a plain question and answer for a model with no chat format."""
        if not self.tokenizer.chat_template:
            start = [] if self.tokenizer.bos_token_id is None else [self.tokenizer.bos_token_id]
            return start + self._encode(f"Question: {prompt}\nAnswer:\n")
        turn = [{"role": "user", "content": "\0"}]
        frame = self.tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
        before, _, after = frame.partition("\0")
        if before.startswith("<|im_start|>system"):  # ChatML templates insert a default one
            before = before[before.rindex("<|im_start|>") :]
        before, after = (self.tokenizer(part, add_special_tokens=False)["input_ids"] for part in (before, after))
        return before + self._encode(prompt) + after

    def _prefill(self, prompts: Sequence[str], copies: int) -> tuple[Tensor, Tensor, Any]:
        """Each prompt's last token [prompt x copy, 1], and the mask and cache of the tokens before it."""
        tokens, real = self._padded([self._chat(prompt) for prompt in prompts], left=True)
        positions = (real.cumsum(1) - 1).clamp(min=0)[:, :-1]
        cache = transformers.DynamicCache(config=self.network.config)
        self.network.model(tokens[:, :-1], real[:, :-1], positions, cache)  # the cache's keyword differs by version
        cache.batch_repeat_interleave(copies)
        return tokens[:, -1:].repeat_interleave(copies, 0), real[:, :-1].repeat_interleave(copies, 0), cache

    def _continue(self, tokens: Tensor, real: Tensor, cache: Any) -> tuple[Tensor, Tensor]:
        real = torch.cat([real, torch.ones_like(tokens, dtype=torch.bool)], 1)
        positions = real.cumsum(1)[:, -tokens.shape[1] :] - 1
        return self.network(tokens, real, positions, cache).logits.float(), real

    def reply_log_probs(self, prompts: Sequence[str], replies: Sequence[str]) -> np.ndarray:
        """[prompt, reply]: the log-probability that the model's answer starts with each reply."""
        wanted, counted = self._padded([self._encode(reply) for reply in replies], left=False)
        size, parts = max(1, _ROWS // len(replies) // 2), []
        for first in progress(range(0, len(prompts), size), "asking", "batches"):
            last, real, cache = self._prefill(prompts[first : first + size], len(replies))
            targets = wanted.repeat(len(last) // len(replies), 1)
            logits, _ = self._continue(torch.cat([last, targets[:, :-1]], 1), real, cache)
            scores = logits.log_softmax(-1).gather(-1, targets[..., None]).view(-1, *wanted.shape)
            parts.append((scores * counted).sum(-1))
        return finite(torch.cat(parts), "predictions")

    def generate(
        self, prompts: Sequence[str], steps: int, variants: int = 1, push: Push | None = None
    ) -> tuple[list[list[str]], Tensor]:
        """Greedy replies [variant][prompt], and the first variant's head outputs [step, prompt, all heads, d_head]."""
        size = max(1, _ROWS // variants)
        batches = [slice(first, first + size) for first in range(0, len(prompts), size)]
        parts = [self._generate(prompts, batch, steps, variants, push) for batch in batches]
        rows = [self._reply(row) for tokens, _ in parts for row in tokens.tolist()]
        return [rows[variant::variants] for variant in range(variants)], torch.cat([heads for _, heads in parts], 1)

    def _generate(
        self, prompts: Sequence[str], batch: slice, steps: int, variants: int, push: Push | None
    ) -> tuple[Tensor, Tensor]:
        last, real, cache = self._prefill(prompts[batch], variants)
        seen, tokens, added = [], [], None

        def tap(layer: int, heads: Tensor) -> Tensor:
            seen.append(heads[::variants, 0].float().cpu())
            if added is None:
                return heads
            return heads + added[:, None, layer * self.heads : (layer + 1) * self.heads].to(heads)

        with self._tapped(tap):
            for step in range(steps):
                if push:
                    added = push(step).expand(-1, len(prompts), -1, -1)[:, batch].transpose(0, 1).flatten(0, 1)
                logits, real = self._continue(last, real, cache)
                last = logits.argmax(-1)
                tokens.append(last)
        return torch.cat(tokens, 1), torch.cat(seen, 1).unflatten(1, (steps, -1)).transpose(0, 1)

    def _reply(self, tokens: list[int]) -> str:
        ends = {self.tokenizer.eos_token_id, *np.atleast_1d(self.network.generation_config.eos_token_id).tolist()}
        length = next((index for index, token in enumerate(tokens) if token in ends), len(tokens))
        return self.tokenizer.decode(tokens[:length], skip_special_tokens=True).strip()
