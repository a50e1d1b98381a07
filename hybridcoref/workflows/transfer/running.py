"""Running an experiment from its file to its reports."""

import logging

from hybridcoref.workflows.transfer.plan import Plan

logger = logging.getLogger(__name__)


def run_plan(plan: Plan) -> str:
    waiting = [run for run in plan.runs.values() if not run.record()]
    for number, run in enumerate(waiting, start=1):
        logger.info("Run %d of %d: %s", number, len(waiting), run.label)
        run.finish()
    return "All runs are finished.\n"
