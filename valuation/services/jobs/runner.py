"""Starts long work in a process of its own, and tells how it stands.

A job's process holds a lock on the job's log. The system frees the lock however the process ends,
so a running job whose log is not locked has died.
"""

import fcntl
import json
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from parcels.services.audit import Actor, record
from parcelsight.cli import start_python
from parcelsight.errors import InputError, ParcelsightError
from parcelsight.failures import plain_failures
from parcelsight.progress import Stage, reporting_to, stage
from parcelsight.summary import Summary
from valuation.models import Job
from valuation.services.jobs.kinds import KINDS

Work = Callable[[Job], Summary]
WAIT_SECONDS = 1


class BusyError(InputError):
    """A job of the same kind is running."""


def start_job(*, job: Job) -> None:
    """Stores the job, and returns as soon as its process exists."""
    job.options["host"] = socket.gethostname()
    with _claimed(job) as log:
        # In a session of its own, it goes on when the web server is restarted.
        process = start_python(
            "valuation.worker", str(job.pk), stdout=log, stderr=log, start_new_session=True
        )
    Job.objects.filter(pk=job.pk).update(process_id=process.pid)
    threading.Thread(target=process.wait, daemon=True).start()


def run_job_here(*, job: Job, work: Work | None = None) -> Summary:
    """Waits for the job's turn, and does it in this process. The pages show it like any other."""
    with ExitStack() as held:
        with stage(f"Waiting for another {job.kind}"):
            while job.pk is None:
                try:
                    held.enter_context(_claimed(job))
                except BusyError:
                    time.sleep(WAIT_SECONDS)
        return work_on(job=job, work=work)


def work_on(*, job: Job, work: Work | None = None) -> Summary:
    """Does the work of the job's kind, and stores its outcome."""
    try:
        with plain_failures(), reporting_to(lambda stages: _write_stages(job, stages)):
            summary = (work or import_string(KINDS[job.kind].work))(job)
    except Exception as error:
        is_plain = isinstance(error, ParcelsightError)
        _fail(job, str(error) if is_plain else f"{error!r}. See {_file(job, 'log')}.")
        raise
    stored = json.loads(json.dumps(summary, default=str))
    _end(job, state=Job.State.DONE, summary=stored, run=job.run)
    _file(job, "log").unlink()
    return summary


def stop_job(*, job: Job, actor: Actor) -> None:
    if not settled(job).is_running:
        raise InputError(f"{job} has already ended.")
    if not job.process_id or job.options["host"] != socket.gethostname():
        raise InputError(f"{job} was started by a command or on another server. Stop it there.")
    with suppress(ProcessLookupError):
        os.killpg(job.process_id, signal.SIGKILL)
    _fail(job, f"{actor} stopped it.", actor)


def settled(job: Job) -> Job:
    """The job, marked as failed if its process has died."""
    if job.is_running and not _is_alive(job):
        during = "".join(f" during “{each.description}”" for each in stages_of(job)[-1:])
        _fail(
            job,
            f"Its process ended{during}. It may have been killed, or have run out of memory. "
            f"See {_file(job, 'log')}.",
        )
        job.refresh_from_db()
    return job


def stages_of(job: Job) -> list[Stage]:
    """What the job is doing now, from the widest stage to the narrowest."""
    try:
        return [Stage(*fields) for fields in json.loads(_file(job, "stages").read_text())]
    except FileNotFoundError:
        return []


def audit(job: Job, text: str, actor: Actor = None) -> None:
    record(job.jurisdiction, actor or job.actor, KINDS[job.kind].topic, text)


@contextmanager
def _claimed(job: Job) -> Iterator[IO[bytes]]:
    """Others see the job only once its log is locked."""
    if earlier := job.jurisdiction.jobs.filter(kind=job.kind).first():
        settled(earlier)
    with ExitStack() as held:
        try:
            with transaction.atomic():
                job.save()
                _file(job, "log").parent.mkdir(mode=0o700, exist_ok=True)
                log = held.enter_context(_file(job, "log").open("wb"))
                fcntl.flock(log, fcntl.LOCK_EX)
        except IntegrityError as error:
            raise BusyError(f"Another {job.kind} is running. Wait for it to end.") from error
        yield log


def _is_alive(job: Job) -> bool:
    try:
        with _file(job, "log").open("rb") as log:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@transaction.atomic
def _fail(job: Job, error: str, actor: Actor = None) -> None:
    if _end(job, state=Job.State.FAILED, error=error) and not job.options.get("dry_run"):
        audit(job, f"{job} did not finish. {error}", actor)


def _end(job: Job, **outcome: Any) -> bool:
    """Whether the job was still running. Its first outcome stands."""
    _file(job, "stages").unlink(missing_ok=True)
    running = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING)
    return bool(running.update(ended=timezone.now(), **outcome))


def _write_stages(job: Job, stages: list[Stage]) -> None:
    # In a file, since pages cannot see what a stage writes inside its transaction.
    draft = _file(job, "draft")
    draft.write_text(json.dumps([[each.description, each.total, each.done] for each in stages]))
    draft.replace(_file(job, "stages"))


def _file(job: Job, extension: str) -> Path:
    return settings.HOME / "jobs" / f"{job.pk}.{extension}"
