"""Writes as the workflow: each post bears its stamp, and one that two runs both made is left only once."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from bot.action.stamp import LOGIN, Diagnosed, Stamp
from bot.behaviours.follow import plan
from bot.behaviours.follow.store import DiagnosisStore
from bot.github.client import GitHubClient
from bot.github.errors import NotFound
from bot.github.writes import RepositoryWriter
from bot.outbox.actions import marker_of
from bot.outbox.outbox import Outbox
from index.knowledge import Knowledge

_KEPT_EVIDENCE = ("language", "keys", "horizon", "fix_package")


class StampingWriter(RepositoryWriter):
    def __init__(self, client: GitHubClient, knowledge: Knowledge, outbox: Outbox, number: int, gap: float) -> None:
        super().__init__(client, lambda: LOGIN, knowledge.repository.name, gap)
        self._knowledge, self._outbox, self._number = knowledge, outbox, number

    def find_comment(self, number: int, marker: str) -> int | None:
        """The earliest. Later copies are deleted: GitHub offers no way to keep two runs from both posting."""
        found = list(self._comments_with(number, marker))
        for comment_id in found[1:]:
            with suppress(NotFound):
                self._client.send("DELETE", f"{self._issues}/comments/{comment_id}")
        return found[0] if found else None

    def create_comment(self, number: int, body: str) -> int:
        created = super().create_comment(number, self._stamped(body))
        return self.find_comment(number, body.rpartition("\n")[2]) or created

    def edit_comment(self, comment_id: int, body: str) -> None:
        super().edit_comment(comment_id, self._stamped(body))

    def create_issue(self, title: str, body: str) -> int:
        return super().create_issue(title, self._stamped(body))

    def edit_issue(self, number: int, title: str, body: str) -> None:
        super().edit_issue(number, title, self._stamped(body))

    def _is_ours(self, posted: dict[str, Any], marker: str) -> bool:
        return super()._is_ours(posted, marker) and Stamp.read(LOGIN, posted["body"], self._number) is not None

    def _stamped(self, body: str) -> str:
        actions = (entry.action for entry in self._outbox.entries(self._number))
        action = next(each for each in actions if body.endswith(marker_of(each)))
        stamp = Stamp(number=self._number, purpose=action.purpose, subject=action.subject)
        if action.purpose in (plan.COMMENT, plan.REQUESTED):
            stamp.diagnosed, stamp.rejected = self._diagnosed(int(action.subject or 0)), self._rejected()
        return stamp.on(body)

    def _diagnosed(self, comment_id: int) -> Diagnosed | None:
        stored = DiagnosisStore(self._knowledge.database, self._knowledge.repository.id).get(self._number, comment_id)
        if stored is None:
            return None
        evidence = {name: value for name, value in stored.evidence.items() if name in _KEPT_EVIDENCE}
        fields = {name: getattr(stored, name) for name in Diagnosed.model_fields}
        return Diagnosed.model_validate(fields | {"evidence": evidence})

    def _rejected(self) -> dict[int, list[str]]:
        keys = defaultdict(list)
        for correction in self._knowledge.corrections.about(self._number):
            if correction.kind == "wrong" and correction.comment_id:
                keys[correction.comment_id].append(correction.subject)
        return dict(keys)
