"""What Prometheus gets, and who else does not."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from prometheus_client.parser import text_string_to_metric_families
from pydantic import SecretStr

from tests.support.sample_project import report

TOKEN = "a-metrics-token"


def scrape(bot):
    bot.workspace.settings.metrics_token = SecretStr(TOKEN)
    text = bot.http.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {" ".join([each.name.removeprefix("fixtrail_"), *each.labels.values()]): each.value for each in samples}


def test_metrics_need_the_token(bot):
    assert bot.http.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    bot.workspace.settings.metrics_token = SecretStr(TOKEN)
    for wrong in ("", "Bearer ", "Bearer other", f"Basic {TOKEN}", TOKEN, b"Bearer \xe9"):
        assert bot.http.get("/metrics", headers={"Authorization": wrong}).status_code == 401


def test_the_figures_follow_an_issue_from_delivery_to_comment(github, bot, tracker):
    before = scrape(bot)
    tracker.open_issue("No start", report())
    bot.http.post("/webhook")
    waiting = scrape(bot)
    assert waiting["queue_depth queued"] - before["queue_depth queued"] == waiting["webhook_seconds_count 401"] == 1
    assert waiting["webhook_seconds_count 202"] == before["webhook_seconds_count 202"] + 1
    assert waiting["queue_age_seconds"] > before["queue_age_seconds"]

    bot.work()
    done = scrape(bot)
    assert (done["verdicts upgrade"], done["verdicts known"]) == (1, 0)
    assert done["job_attempts_total done send"] == done["job_latency_seconds_count send"] == 1
    assert done["job_latency_seconds_sum send"] >= done["job_run_seconds_sum send"] / 2 > 0
    assert done[f"github_quota_remaining {tracker.installation.id} core"] == github.faults.quota("core").remaining


@pytest.mark.parametrize(("delay", "is_late"), [(900, False), (300, True), (0, True)])
def test_a_job_ages_only_once_it_is_due(bot, delay, is_late):
    bot.service.jobs.add("sync", delay=delay)
    with time_machine.travel(datetime.now(UTC) + timedelta(seconds=600)):
        assert (scrape(bot)["queue_age_seconds"] >= 300) == is_late
