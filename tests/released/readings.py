"""What a program sees of a job through the documented names, as plain JSON."""

from dataclasses import asdict

import orjson

INFO = ["id", "kind", "state", "progress", "dataset", "description", "runs", "key", "error"]


def reading(job):
    info, dataset = asdict(job.info()), job.dataset
    seen = {name: info[name] for name in [*INFO, "created_at", "versions"]} | {
        "settings": job.settings,
        "features": dataset.features,
        "inputs": dataset.inputs,
        "targets": dataset.targets,
    }
    return plain(seen | results(job))


def results(job):
    runs = [run._asdict() | {"history": run.history} for run in job.runs]
    return plain({"trained": runs, "verdicts": [verdict.to_json() for verdict in job.verdicts]})


def plain(value):
    return orjson.loads(orjson.dumps(value, default=lambda array: array.tolist()))
