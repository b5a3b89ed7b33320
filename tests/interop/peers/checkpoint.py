"""Reads a checkpoint in PyTorch's first format, with no PyTorch and running none of its code."""

import pickle
from collections import OrderedDict
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Tensor:
    """A stretch of a storage of floats."""

    storage: str
    offset: int
    shape: tuple[int, ...]


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return {
            "collections.OrderedDict": OrderedDict,
            "torch.FloatStorage": np.float32,
            "torch._utils._rebuild_tensor_v2": lambda *fields: Tensor(*fields[:3]),
        }[f"{module}.{name}"]

    def persistent_load(self, reference: Any) -> Any:
        _, _, storage, *_ = reference
        return storage


def read_weights(file: IO[bytes]) -> dict[str, NDArray[np.float32]]:
    _magic, _version, _system, checkpoint, order = (Unpickler(file).load() for _ in range(5))
    storages = {}
    for name in order:
        length = int.from_bytes(file.read(8), "little")
        storages[name] = np.frombuffer(file.read(4 * length), np.float32)
    return {
        name: storages[each.storage][each.offset :][: np.prod(each.shape)].reshape(each.shape)
        for name, each in checkpoint["model_state"].items()
    }
