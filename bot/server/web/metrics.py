"""`/metrics`, for Prometheus. The queue and the verdicts are read from the database at each scrape."""

import hmac
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Header, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bot.behaviours.follow.store import verdict_counts
from bot.server.queue.heartbeats import living_workers
from bot.server.queue.jobs import UNFINISHED
from bot.server.running import Running
from bot.verdicts import VERDICTS


def metrics_routes(running: Running) -> APIRouter:
    router = APIRouter()

    @router.get("/metrics")
    def metrics(authorization: Annotated[str, Header()] = "") -> Response:
        token = running.service.workspace.settings.metrics_token
        if token is None:
            raise HTTPException(404, "Metrics are off until FIXTRAIL_METRICS_TOKEN is set.")
        scheme, _, given = authorization.partition(" ")
        is_right = hmac.compare_digest(given.strip().encode(), token.get_secret_value().strip().encode())
        if scheme.lower() != "bearer" or not given.strip() or not is_right:
            raise HTTPException(401, "Send the metrics token as a bearer token.", {"WWW-Authenticate": "Bearer"})
        text = generate_latest(running.metrics.registry) + generate_latest(_State(running))
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    return router


class _State(Collector):
    def __init__(self, running: Running) -> None:
        self._service, self._jobs = running.service, running.jobs

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """Yield the gauges. If the database is down, report that and still yield the others."""
        try:
            stored = list(self._stored())
        except sa.exc.SQLAlchemyError:
            stored = []
        yield GaugeMetricFamily("fixtrail_database_up", "Whether the database could be read.", bool(stored))
        yield from stored
        yield self._quotas()

    def _stored(self) -> Iterator[GaugeMetricFamily]:
        workspace = self._service.workspace
        counts = self._jobs.counts()
        depths: dict[str, int] = {state: counts.get(state, 0) for state in (*UNFINISHED, "set-aside")}
        yield _by("state", "fixtrail_queue_depth", "Jobs that are not done.", depths)
        oldest = self._jobs.longest_due()
        age = (datetime.now(UTC) - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily("fixtrail_queue_age_seconds", "The longest that a due job has waited to start.", age)
        workers = living_workers(workspace.database, workspace.settings.heartbeat_seconds)
        yield GaugeMetricFamily("fixtrail_workers", "Working servers with a recent heartbeat.", workers)
        verdicts = dict.fromkeys(VERDICTS, 0) | verdict_counts(workspace.database)
        yield _by("verdict", "fixtrail_verdicts", "Reports by their present verdict.", verdicts)

    def _quotas(self) -> GaugeMetricFamily:
        meaning = "What is left of GitHub's hourly limit, as of its last reply."
        gauge = GaugeMetricFamily("fixtrail_github_quota_remaining", meaning, labels=["installation", "resource"])
        for installation_id, quota in self._service.app.quotas().items() if self._service.is_connected else ():
            for resource, remaining in quota.items():
                gauge.add_metric([str(installation_id), resource], remaining)
        return gauge


def _by(label: str, name: str, meaning: str, values: Mapping[str, int]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
