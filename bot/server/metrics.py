"""The Prometheus counters and histograms of one server process."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, disable_created_metrics

_ANSWER_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 10)
_JOB_BUCKETS = (0.05, 0.1, 0.3, 1, 3, 10, 30, 120, 600, 3600)

disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.webhook_time = Histogram(
            "fixtrail_webhook_seconds",
            "Time to answer a delivery.",
            ["status"],
            registry=registry,
            buckets=_ANSWER_BUCKETS,
        )
        self.attempts = Counter(
            "fixtrail_job_attempts", "Tries at a job, by how they ended.", ["task", "outcome"], registry=registry
        )
        self.run_time = Histogram(
            "fixtrail_job_run_seconds", "Time that one try took.", ["task"], registry=registry, buckets=_JOB_BUCKETS
        )
        self.latency = Histogram(
            "fixtrail_job_latency_seconds",
            "Time from asking for a job to its end, waits and retries included.",
            ["task"],
            registry=registry,
            buckets=_JOB_BUCKETS,
        )
