"""The kinds of job. A new one is one file and one line here, with its name in `Job.Kind`."""

from collections.abc import Collection
from typing import NamedTuple

from parcels.models import Role, Topic
from valuation.models import Job
from valuation.services.estimation.steps import STEPS


class JobKind(NamedTuple):
    # The function that takes the job and returns its summary. Only its process imports it.
    work: str
    topic: Topic
    role_to_stop: Role = Role.ANALYST
    # The stages that its progress shows as a checklist.
    steps: Collection[str] = ()


KINDS: dict[str, JobKind] = {
    Job.Kind.REVALUATION: JobKind(
        "valuation.services.jobs.revaluation.do_revaluation",
        Topic.REVALUATION,
        steps=STEPS.values(),
    ),
    Job.Kind.EXPORT: JobKind("valuation.services.jobs.export.do_export", Topic.EXPORT),
    Job.Kind.FREEZE: JobKind("valuation.services.jobs.freeze.do_freeze", Topic.RUN, Role.ADMIN),
    Job.Kind.IMPORT: JobKind("valuation.admin.imports.do_import", Topic.IMPORT),
    Job.Kind.RECOUNT: JobKind("valuation.services.jobs.recount.do_recount", Topic.RUN),
}
