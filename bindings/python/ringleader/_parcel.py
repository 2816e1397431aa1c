"""A class in a file, by which `run` and its kin hand it to the program that serves it."""

import io
import linecache
import marshal
import pickle
import sys
from types import CodeType

from ._spec import Spec


def pack(protocol: type) -> bytes:
    """The class itself and not its name, since a notebook or a test cannot be imported."""
    import cloudpickle  # Only here, so that a protocol's own file starts quickly.

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> object:
            # cloudpickle would drop the name of the file that a function's code came from.
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value),)
            return super().reducer_override(value)

    code = io.BytesIO()
    names = {base.__module__ for base in protocol.__mro__ if base is not Spec}
    names -= sys.stdlib_module_names
    names -= cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[name] for name in names if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        Pickler(code).dump(protocol)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    # The lines of a notebook's cells are in no file, and an exception should show them.
    cells = {name: it for name, it in linecache.cache.items() if it[1:2] == (None,)}
    return pickle.dumps((sys.path, cells, code.getvalue()))


def unpack(parcel: bytes) -> type:
    sys.path[:], cells, code = pickle.loads(parcel)
    linecache.cache.update(cells)
    protocol: type = pickle.loads(code)
    return protocol
