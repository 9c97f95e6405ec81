"""Tells a stale bot that runs from one whose file was left behind."""

from datetime import datetime, timedelta

from bot.behaviours.stale.policies.policy import Policy
from index.knowledge import Knowledge
from index.store.activity import Activity

RECENT = timedelta(days=90)
LONG_OVERDUE = timedelta(days=30)
_OLDEST_SAMPLED = 200


class SignsOfLife:
    """Remembers its answers, so one serves a whole sweep."""

    def __init__(self, knowledge: Knowledge, moment: datetime) -> None:
        self._knowledge, self._moment = knowledge, moment
        self._activity = Activity(knowledge.database, knowledge.repository.id)
        self._known: dict[Policy, bool] = {}

    def is_running(self, policy: Policy) -> bool:
        if policy not in self._known:
            self._known[policy] = self._judge(policy)
        return self._known[policy]

    def _judge(self, policy: Policy) -> bool:
        if policy.bot == "unknown" or self._activity.has_bot_trace(policy.stale_label, self._moment - RECENT):
            return True
        # probot's app was retired in 2023. GitHub switches an idle repository's schedules off, and so can a person.
        return policy.bot != "probot" and (self._is_new(policy) or not self._has_passed_over(policy))

    def _is_new(self, policy: Policy) -> bool:
        history = self._knowledge.codebase.history
        edits = history.touching(policy.source) if history else ()
        return bool(history and edits and self._moment - history.trunk[edits[-1]].date < LONG_OVERDUE)

    def _has_passed_over(self, policy: Policy) -> bool:
        """Whether it has left alone an issue that it should have marked long ago."""
        due = self._moment - timedelta(days=policy.idle_days or 0) - LONG_OVERDUE
        idle = self._knowledge.threads.each(self._activity.idle_since(due, _OLDEST_SAMPLED))
        return any(policy.applies_to(thread) and policy.stale_label not in thread.labels for thread in idle)
