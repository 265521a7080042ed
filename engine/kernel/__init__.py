"""The event kernel: typed Python that mypyc compiles, and that also runs as it is.

`NAGA_INTERPRETED=1` loads the sources even where they are compiled, for tests and debuggers.
"""

import os
import sys
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader

if os.environ.get("NAGA_INTERPRETED") == "1":
    for _folder, _, _ in os.walk(__path__[0]):
        sys.path_importer_cache[_folder] = FileFinder(_folder, (SourceFileLoader, SOURCE_SUFFIXES))


def is_compiled() -> bool:
    from engine.kernel import calendar

    return not str(calendar.__file__).endswith(".py")
