"""Sentence vectors from all-MiniLM-L6-v2, for the `semantic` extra. It runs on this machine."""

import shutil
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ax_tui.core import paths
from ax_tui.core.errors import AxError, how_to_add_extra

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_TOKENS = 128
_PACKAGES = ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")


def folder() -> Path:
    return paths.data_folder() / "models/all-MiniLM-L6-v2"


def is_ready() -> bool:
    return all((folder() / name).is_file() for name in FILES) and all(map(find_spec, _PACKAGES))


def download() -> None:
    """The only time that ax fetches anything, and only because the user asked."""
    if not all(map(find_spec, _PACKAGES)):
        raise AxError(how_to_add_extra("semantic"))
    from huggingface_hub import hf_hub_download

    try:
        for name in FILES:
            hf_hub_download(REPOSITORY, name, local_dir=folder())
    except Exception as error:  # The hub's errors come from several libraries and share no base.
        raise AxError(
            f"Could not download {REPOSITORY}: {error}. Check the network and try again."
        ) from error


def remove() -> None:
    shutil.rmtree(folder(), ignore_errors=True)


def embed(text: str) -> bytes:
    return _embedder(folder())(text)


def nearest(vector: bytes, others: list[bytes]) -> tuple[int, float]:
    """The index of the closest vector, and its cosine."""
    import numpy

    matrix = numpy.frombuffer(b"".join(others), numpy.float32).reshape(len(others), -1)
    cosines = matrix @ numpy.frombuffer(vector, numpy.float32)
    return int(cosines.argmax()), float(cosines.max())


@cache
def _embedder(model: Path) -> Callable[[str], bytes]:
    import numpy
    import onnxruntime
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_file(str(model / FILES[0]))
        session = onnxruntime.InferenceSession(
            str(model / FILES[1]), providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # Both libraries raise plain exceptions.
        raise AxError(
            f"The model in {paths.tilde(model)} is damaged. Run `ax semantic off`, then `on`."
        ) from error
    tokenizer.padding = tokenizer.truncation = None
    encode = tokenizer.compile().encode

    def run(text: str) -> bytes:
        ids = numpy.array([encode(text).ids[:MAX_TOKENS]], numpy.int64)
        given = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.zeros_like(ids),
        }
        mean = session.run(None, given)[0][0].mean(axis=0)
        return bytes((mean / numpy.linalg.norm(mean)).astype(numpy.float32).tobytes())

    return run
