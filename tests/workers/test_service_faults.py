"""Redis and PostgreSQL are wiped, stopped, frozen and restarted under real workers."""

import base64
import json
import signal
import subprocess
import sys
import time

import pytest

import gatelearn
from gatelearn import JobFailed
from tests import servers
from tests.conftest import started, upgraded
from tests.sameness import is_as_undisturbed, sql
from tests.servers import clean_environment, eventually
from tests.workers.jobs import ends_undisturbed, under_way

QUEUE = "gatelearn"


def queued(client, redis, count):
    jobs = [client.submit("or", seed=seed) for seed in range(count)]
    eventually(lambda: redis.client.llen(QUEUE) == count)
    return jobs


def test_redis_wiped(client, celery_worker, redis):
    jobs = queued(client, redis, 20)
    redis.client.flushall()
    celery_worker()
    long = under_way(client)
    for _ in range(10):
        redis.client.flushall()
        time.sleep(0.02)
    assert ends_undisturbed(long)
    assert all(is_as_undisturbed(job.wait(60)) for job in jobs)


@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_redis_stopped_or_frozen(client, celery_worker, redis, postgres_url, fault, caplog):
    celery_worker()
    long = under_way(client)
    redis.stop() if fault == "stopped" else redis.process.signal_all(signal.SIGSTOP)
    # Until the worker has noticed, a message that it already holds could serve the next job.
    eventually(lambda: sql(postgres_url, "SELECT 1 FROM workers WHERE trouble IS NOT NULL"))
    late = client.submit("and")
    note = eventually(lambda: "cannot reach the broker" in (text := late.note or "") and text)
    eventually(lambda: f"job {late.id} is stored" in caplog.text)
    assert redis.password not in note + caplog.text
    redis.start() if fault == "stopped" else redis.process.signal_all(signal.SIGCONT)
    assert ends_undisturbed(long)
    assert is_as_undisturbed(late.wait(60))


def test_each_message_delivered_twice(client, celery_worker, redis):
    jobs = queued(client, redis, 20)
    messages = redis.client.lrange(QUEUE, 0, -1)
    assert {json.loads(message)["content-type"] for message in messages} == {"application/json"}
    redis.client.lpush(QUEUE, *messages)
    celery_worker(concurrency=2)
    assert all(is_as_undisturbed(job.wait(60)) for job in jobs)
    eventually(lambda: redis.client.llen(QUEUE) == 0)


def test_a_plain_backlog_causes_no_republishing(client, celery_worker, redis):
    jobs = [client.submit("xor:15", epochs=150, seed=seed) for seed in range(30)]
    worker = celery_worker(GATELEARN_SLICE_SECONDS=60)
    for job in jobs:
        job.wait(90)
    assert "publishing another" not in worker.log
    assert redis.client.info("commandstats")["cmdstat_lpush"]["calls"] == 30


def test_a_pickled_message_is_never_unpickled(client, celery_worker, redis, tmp_path):
    queued(client, redis, 1)
    message = json.loads(redis.client.lindex(QUEUE, 0))
    body = f"cos\nmkdir\n(V{tmp_path}/unpickled\ntR.".encode()
    message |= {"content-type": "application/x-python-serialize", "content-encoding": "binary"}
    redis.client.rpush(QUEUE, json.dumps(message | {"body": base64.b64encode(body).decode()}))
    worker = celery_worker()
    client.submit("and").wait(60)
    assert "ContentDisallowed" in worker.log
    assert not (tmp_path / "unpickled").exists()


def test_postgresql_restarted_in_mid_job_uses_up_no_attempt(start_worker, redis):
    postgres = started(servers.PostgreSQL)
    try:
        url = upgraded(postgres.new_database())
        worker = start_worker(url, redis.url, GATELEARN_MAX_ATTEMPTS=1, GATELEARN_LEASE_SECONDS=2)
        with gatelearn.connect(url, broker=redis.url) as client:
            job = under_way(client)
            postgres.stop()
            with pytest.raises(gatelearn.WaitTimeout, match="cannot reach the database") as raised:
                job.wait(3)  # longer than the lease
            assert postgres.password not in str(raised.value)
            postgres.start()
            assert ends_undisturbed(job)
        assert "broke off" not in worker.log
    finally:
        postgres.remove()


def test_a_frozen_postgresql_does_not_outlast_a_timeout(redis):
    postgres = started(servers.PostgreSQL)
    try:
        with gatelearn.connect(upgraded(postgres.new_database()), broker=redis.url) as client:
            job = client.submit("and")
            assert job.state == "queued"
            postgres.process.signal_all(signal.SIGSTOP)
            with pytest.raises(gatelearn.ServiceError, match="no answer in 5 s"):
                job.info()
            postgres.process.signal_all(signal.SIGCONT)
            assert job.state == "queued"
    finally:
        postgres.remove()


def test_a_failing_database_write(client, celery_worker, postgres_url):
    sql(
        postgres_url,
        "ALTER TABLE history_slices ADD CONSTRAINT full_up CHECK (first_epoch = 1 AND run = 0)",
    )
    celery_worker()
    job = under_way(client)
    with pytest.raises(
        JobFailed, match="gave up after 4 attempts: the database .* refused .*full_up"
    ):
        job.wait(60)
    assert len(job.runs[0].history) == job.runs[0].epochs
    sql(postgres_url, "ALTER TABLE history_slices DROP CONSTRAINT full_up")
    assert ends_undisturbed(job.retry())


def test_a_host_applications_celery_neither_redirects_ours_nor_is_disturbed(
    postgres_url, redis, celery_worker
):
    elsewhere = redis.url.removesuffix("0") + "5"
    theirs = {
        f"CELERY_{name}": elsewhere
        for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND")
    }
    script = f"""
import celery, gatelearn
host = celery.Celery("host")
with gatelearn.connect({postgres_url!r}, broker={redis.url!r}) as client:
    print(client.submit("and").id)
assert celery.current_app.main == "host"
assert not [name for name in host.tasks if "gatelearn" in name]
"""
    job_id = subprocess.check_output(
        [sys.executable, "-c", script], env=clean_environment(**theirs)
    )
    assert redis.client.llen(QUEUE) == 1
    celery_worker(**theirs, CELERY_CONFIG_MODULE="no_such_module")
    with gatelearn.connect(postgres_url, broker=redis.url) as client:
        assert is_as_undisturbed(client.job(int(job_id)).wait(60))
    assert "db5" not in redis.client.info("keyspace")
