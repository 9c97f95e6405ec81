"""Keeps the indexes of all open repositories within one budget."""

import threading
from collections import OrderedDict
from typing import Generic, Protocol, TypeVar


class Sized(Protocol):
    @property
    def size(self) -> int:
        """In bytes."""


Value = TypeVar("Value", bound=Sized)


class Shelf(Generic[Value]):
    """Holds values between their uses. Those that waited longest go first, and one that is too large is not kept."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._values: OrderedDict[object, Value] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return sum(value.size for value in self._values.values())

    def take(self, owner: object) -> Value | None:
        with self._lock:
            return self._values.pop(owner, None)

    def put(self, owner: object, value: Value) -> None:
        if value.size > self._max_bytes:
            return
        with self._lock:
            self._values[owner] = value
            while self.size > self._max_bytes:
                self._values.popitem(last=False)
