"""Each kind of job on the command line: the commands that start it, and its report."""

from gatelearn.cli.kinds import analysis, synthesis, training

REPORTERS = {
    "training": training.REPORTER,
    "analysis": analysis.REPORTER,
    "synthesis": synthesis.REPORTER,
}
