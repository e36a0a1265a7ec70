"""How RQ jobs are stored."""

import io
import pickle
from typing import Any, NoReturn

from rq.serializers import DefaultSerializer


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("A job may hold only plain values, such as text and numbers.")


class JobSerializer:
    """Writes RQ's usual pickles, because rq-dashboard cannot show a worker whose job is stored as JSON.

    It reads only plain values, so that loading a job from Redis runs no code.
    """

    dumps = staticmethod(DefaultSerializer.dumps)

    @staticmethod
    def loads(data: bytes) -> Any:
        return _PlainUnpickler(io.BytesIO(data)).load()
