import json
import socket
import subprocess

import psutil
from prometheus_client.parser import text_string_to_metric_families

from assay_stream.monitor import Monitor
from assay_stream.reports import Failed, Progress
from benchmarks.stream.jobs import Job
from local_broker import free_port
from tests.programs import assay, get, json_lines, wait_for_port, wait_until
from tests.samples import message
from tests.topics import Topics


def metrics_at(port):
    families = text_string_to_metric_families(get(f"http://127.0.0.1:{port}/metrics")[1])
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_one_port_has_the_health_and_the_metrics_of_every_worker(kafka):
    topics, port = Topics(kafka, partitions=2), free_port()
    options = "--workers", 2, "--metrics-port", port
    with topics.job(*options, stderr=subprocess.PIPE, text=True) as job:
        wait_for_port(port, job, 60)
        assert get(f"http://127.0.0.1:{port}/healthz")[0] == 200
        wait_until(lambda: get(f"http://127.0.0.1:{port}/readyz")[0] == 200)
        posts = [message(n, "Garlic cures the virus") for n in range(40)]
        topics.send([*posts, b"private words", b'{"limit": {}}'])
        topics.send([None], key=b"item:1")
        wait_until(lambda: metrics_at(port)["assay_stream_messages_total",] == 43)
        wait_until(lambda: [metrics_at(port).get(("assay_stream_lag", p)) for p in "01"] == [0, 0])
        found = metrics_at(port)
        job.terminate()
        log = job.stderr.read()
    assert found["assay_verdicts_total", "flagged"] == 40
    assert found["assay_expert_runs_total", "ngram"] == found["assay_score_count",] == 40
    assert found["assay_score_bucket", "0.5"] == 0
    assert found["assay_stream_deletions_total",] == found["assay_stream_dead_letters_total",] == 1
    assert sum(n for (name, *_), n in found.items() if name == "assay_stream_skipped_total") == 1
    assert all(found["assay_stream_stage_seconds_sum", s] > 0 for s in ("read", "score", "write"))
    assert found["assay_stream_ready_workers",] == 2
    assert json_lines(log)[-1].items() >= {"event": "stopped", "flagged": 40}.items()
    assert "Garlic" not in log
    assert "private" not in log


def test_a_backlog_shows_as_lag(kafka):
    topics, port = Topics(kafka, limits={"out": 100}), free_port()
    topics.send([b"", *(message(n) for n in range(5_000))])
    with topics.job("--metrics-port", port) as job:
        wait_for_port(port, job, 60)
        wait_until(lambda: metrics_at(port)["assay_stream_failures_total", "broker"])
        assert metrics_at(port)["assay_stream_lag", "0"] == 5_001 - topics.committed()
        assert get(f"http://127.0.0.1:{port}/readyz")[0] == 503
        assert get(f"http://127.0.0.1:{port}/healthz")[0] == 200


def test_lag_follows_a_partition_from_worker_to_worker_and_off_the_machine():
    monitor = Monitor(workers=2)

    def lag():
        return monitor.registry.get_sample_value("assay_stream_lag", {"partition": "3"})

    monitor.observe(0, Progress(True, {3: 70}))
    monitor.observe(1, Progress(True, {3: 50}))
    monitor.observe(0, Progress(True, {}))
    assert (lag(), monitor.is_ready()) == (50, True)
    monitor.observe(1, Failed("broker"))
    assert (lag(), monitor.is_ready(), monitor.is_alive()) == (50, False, True)
    monitor.observe(1, Progress(True, {}))
    assert lag() is None


def test_workers_do_not_outlive_a_job_that_is_killed(kafka):
    with Job([*Topics(kafka).options, "--workers", "2"]) as job:
        workers = wait_until(lambda: len(found := list(job.workers().values())) == 2 and found)
        job.process.kill()
    _, alive = psutil.wait_procs(workers, timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert not any(line["event"] == "raw" for line in job.log if "event" in line)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = assay("stream", "--from", "-", "--metrics-port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "Choose another --metrics-port" in json.loads(result.stderr)["message"]
