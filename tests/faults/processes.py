"""Commands as forks of a process that has loaded the libraries and used none of them.

A command's time is then all spent working, so a kill at a random moment meets it at work.
"""

import gc
import importlib
import os
import pickle
import select
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

from django.db.migrations.loader import MigrationLoader

from parcelsight import cli
from parcelsight.errors import ParcelsightError

LONGEST_SECONDS = 600
_LOADED_AHEAD = """
    geopandas lightgbm matplotlib.figure onnxruntime pyarrow.parquet pyogrio rasterio rich.progress
    rich.table statsmodels.api xlsxwriter imagery.services.chips imagery.services.folders
    parcels.services.importing.source operations.services.backups valuation.services.runs.export
    valuation.services.estimation.revalue
"""


def load_ahead():
    for module in _LOADED_AHEAD.split():
        importlib.import_module(module)
    MigrationLoader(None)
    gc.freeze()


class Process:
    """`work` is a command line, or a function whose result is kept."""

    def __init__(self, work):
        self._errors, self._result = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
        self.status = None
        sys.stderr.flush()
        self.pid = os.fork()
        if not self.pid:
            try:
                os._exit(self._work(work))
            finally:
                os._exit(70)
        self._ended = os.pidfd_open(self.pid)

    def _work(self, work):
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(self._errors.fileno(), 2)
        try:
            if callable(work):
                pickle.dump(work(), self._result)
                self._result.flush()
            else:
                sys.argv = ["parcelsight", *map(str, work), "--json"]
                cli.main()
        except SystemExit as error:
            print(error.code, file=sys.stderr, flush=True)
        except ParcelsightError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
        except BaseException:
            traceback.print_exc()
        else:
            return 0
        return 1

    def outlasts(self, seconds):
        return not select.select([self._ended], [], [], seconds)[0]

    def wait(self):
        if self.outlasts(LONGEST_SECONDS):
            os.kill(self.pid, signal.SIGKILL)
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self._ended)
        with self._errors, self._result:
            self._errors.seek(0)
            self._result.seek(0)
            self.errors, self._pickled = self._errors.read().decode(), self._result.read()
        return self

    def result(self):
        self.wait()
        assert self.status == 0, f"exit status {self.status}: {self.errors}"
        return pickle.loads(self._pickled) if self._pickled else None


def kill_server(data, with_children):
    """Whether the cluster in this folder had a process to kill."""
    try:
        server = int((data / "postmaster.pid").read_text().split()[0])
        # The file outlives its process, whose id another may have by now.
        if Path(f"/proc/{server}/cwd").resolve() != data:
            return False
    except (OSError, IndexError):
        return False
    for pid in [server, *(_children(server) if with_children else [])]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return True


def _children(parent):
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == parent:
                yield int(status.parent.name)
