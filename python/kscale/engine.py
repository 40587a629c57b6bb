"""The one place where the engine's exceptions become kscale's."""

from collections.abc import Iterator
from contextlib import contextmanager

from kscale import _core
from kscale.errors import EngineError, InputError


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except _core.InputError as error:
        raise InputError(str(error)) from None
    except _core.EngineError as error:
        raise EngineError(str(error)) from error
    except UnicodeEncodeError as error:
        raise InputError(f"a name or option holds {error.object[error.start]!a}, which is not valid Unicode") from None
