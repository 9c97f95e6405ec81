"""Tells maintainers by what they do, since GitHub hides private members of an organisation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from index.threads.model import Actor, Thread

_MAINTAINER_ASSOCIATIONS = {"OWNER", "MEMBER", "COLLABORATOR"}
# On somebody else's issue, these take triage rights.
_PRIVILEGED_EVENTS = {"labeled", "unlabeled", "assigned", "unassigned", "milestoned", "closed", "marked_as_duplicate"}


@dataclass(frozen=True, slots=True)
class Maintainers:
    """Who was known to be a maintainer at one moment. Ask with `actor in maintainers`."""

    since: Mapping[str, datetime] = field(default_factory=dict)
    moment: datetime | None = None

    def __contains__(self, actor: Actor) -> bool:
        if actor.is_bot:
            return False
        if actor.association in _MAINTAINER_ASSOCIATIONS:
            return True
        since = self.since.get(actor.login)
        return since is not None and (self.moment is None or since <= self.moment)


def maintainer_sightings(thread: Thread) -> Iterator[tuple[str, datetime]]:
    """Each time that the thread shows somebody to be a maintainer."""
    said = [(thread.author, thread.created_at), *((c.author, c.created_at) for c in thread.comments)]
    seen = [(actor, when) for actor, when in said if actor.association in _MAINTAINER_ASSOCIATIONS]
    for event in thread.events:
        # A fix's author closes the issue through their commit, and a form labels it in the reporter's name.
        by_proxy = event.kind == "closed" and (event.commit or event.number)
        if event.kind in _PRIVILEGED_EVENTS and event.actor.login != thread.author.login and not by_proxy:
            seen.append((event.actor, event.created_at))
    return ((actor.login, when) for actor, when in seen if actor.login and not actor.is_bot)
