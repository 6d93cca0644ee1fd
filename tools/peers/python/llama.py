"""llama.cpp's side of weft-peers, through the C API in llama-cpp-python. Its one job is "llm"."""

import ctypes
import importlib
import logging
import tempfile
import time
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from llm_job import LlmJob, Shape
from protocol import Contender, serve


class Decoder:
    """One sequence, with llama.cpp's defaults: a cache in f16, and repacked weights."""

    def __init__(self, api: Any, model: Any, job: LlmJob, threads: int) -> None:
        options = api.llama_context_default_params()
        options.n_ctx = job.prompt_length + job.generated
        options.n_threads = options.n_threads_batch = threads
        options.flash_attn_type = (
            api.LLAMA_FLASH_ATTN_TYPE_ENABLED
            if job.has_option
            else api.LLAMA_FLASH_ATTN_TYPE_DISABLED
        )
        self.api, self.vocabulary = api, job.shape.vocabulary
        self.as_array = importlib.import_module("numpy.ctypeslib").as_array
        self.context = api.llama_init_from_model(model, options)
        if not self.context:
            raise RuntimeError("llama.cpp made no context")
        weakref.finalize(self, api.llama_free, self.context)

    def truncate(self, length: int) -> None:
        self.api.llama_memory_seq_rm(self.api.llama_get_memory(self.context), 0, length, -1)

    def feed(self, tokens: Sequence[int]) -> None:
        array = (ctypes.c_int32 * len(tokens))(*tokens)
        batch = self.api.llama_batch_get_one(array, len(tokens))
        if status := self.api.llama_decode(self.context, batch):
            raise RuntimeError(f"llama_decode failed with code {status}")

    def logits(self) -> Any:
        return self.as_array(self.api.llama_get_logits_ith(self.context, -1), (self.vocabulary,))


class LlamaCpp:
    def __init__(self, _device: str, threads: int) -> None:
        # They are optional, so they are imported at run time.
        self.api: Any = importlib.import_module("llama_cpp")
        self.write_model = importlib.import_module("random_gguf").write_model
        logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL)
        self.api.llama_backend_init()
        self.threads = threads
        self.models: dict[tuple[Shape, str], Any] = {}

    def details(self) -> str:
        """A build that lacks this CPU's instructions is no fair peer, so this names them."""
        words = self.api.llama_print_system_info().decode().split()
        features = [word for word, after in zip(words, words[1:], strict=False) if after == "="]
        return f"of llama-cpp-python {self.api.__version__}, with {' '.join(features)}"

    def model_for(self, job: LlmJob) -> Any:
        key = job.shape, job.weight_type
        if key not in self.models:
            options = self.api.llama_model_default_params()
            options.n_gpu_layers = 0
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "model.gguf")
                self.write_model(path, *key, context_length=8192)
                self.models[key] = self.api.llama_model_load_from_file(bytes(path), options)
        if not self.models[key]:
            raise RuntimeError("llama.cpp did not load the model")
        return self.models[key]

    def prepare(self, name: str, sizes: list[int]) -> Contender | None:
        if name != "llm":
            return None
        job = LlmJob.of(*sizes)
        decoder = Decoder(self.api, self.model_for(job), job, self.threads)
        prompt = range(job.prompt_length)

        def feed() -> None:
            decoder.truncate(0)
            decoder.feed(prompt)

        def generate() -> None:
            decoder.truncate(job.prompt_length)
            logits = first_logits
            for _ in range(job.generated):
                decoder.feed([int(logits.argmax())])
                logits = decoder.logits()

        if job.generated:
            feed()
            first_logits = decoder.logits().copy()

        def run() -> float:
            start = time.perf_counter()
            (generate if job.generated else feed)()
            return (time.perf_counter() - start) * 1e3

        return Contender(run, read=lambda indices: decoder.logits()[indices].tolist())


if __name__ == "__main__":
    serve(LlamaCpp)
