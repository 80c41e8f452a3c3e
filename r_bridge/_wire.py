"""Messages between Python and the R process: a line of JSON, then the bytes of its arrays."""

import json
from typing import Any

import numpy as np


def send(pipe: Any, message: Any) -> None:
    """Write nested dicts and lists of text, numbers and arrays. Arrays go as R keeps them."""
    arrays: list[memoryview] = []

    def describe(array: np.ndarray) -> dict[str, Any]:
        arrays.append(np.asarray(array, float).ravel("F").data)
        return {"__shape__": array.shape}

    pipe.write(json.dumps(message, default=describe).encode() + b"\n")
    pipe.writelines(arrays)
    pipe.flush()


def receive(pipe: Any) -> Any:
    """Read one message, or raise `EOFError` if the other side is gone."""

    def restore(item: dict[str, Any]) -> Any:
        if "__shape__" not in item:
            return item
        array = np.empty(item["__shape__"], order="F")
        if pipe.readinto(array.ravel("F").data) != array.nbytes:
            raise EOFError
        return array

    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return json.loads(line, object_hook=restore)
