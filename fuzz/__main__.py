"""`python -m fuzz cube|npreset|npedit [SECONDS]`, with the `fuzz` extra installed.

A file that fails is written to findings/, where the tests replay it from then on.
"""

import sys
import tempfile
import zlib
from pathlib import Path

import atheris

# numba cannot compile a function that has been instrumented.
COMPILED = ["neuralpreset_app.color.kernel", "neuralpreset_app.models.statistics"]

with atheris.instrument_imports(include=["neuralpreset_app"], exclude=COMPILED):
    from fuzz.inputs import SEEDS, as_file
    from fuzz.targets import check

kind, seconds = [*sys.argv[1:], "60"][:2]


def try_input(data):
    file = as_file(kind, data)
    try:
        check(kind, file)
    except Exception:
        (Path(__file__).parent / f"findings/{zlib.crc32(file):08x}.{kind}").write_bytes(file)
        raise


corpus = Path(tempfile.mkdtemp(prefix="corpus-"))
for number, seed in enumerate(SEEDS[kind]):
    (corpus / str(number)).write_bytes(seed)
options = [f"-max_total_time={seconds}", "-timeout=30", f"-artifact_prefix={corpus}/"]
atheris.Setup([sys.argv[0], str(corpus), *options], try_input)
atheris.Fuzz()
