"""Brings what is known of a repository up to date for a page that diagnoses."""

from bot.runtime.service import Service
from index.knowledge import Knowledge
from index.search.indexer import Progress
from index.store.repositories import Repository


def current_knowledge(
    service: Service, repository: Repository, progress: Progress | None = None, *, is_indexed: bool = True
) -> Knowledge:
    knowledge = service.workspace.knowledge(repository)
    if service.is_connected and (installation := service.active(repository)):
        # The workers keep its index current, but this machine may be one that only receives.
        service.mirrors.bring_up_to_date(repository, installation.code_change, service.client(repository))
    else:
        knowledge.codebase.refresh()
        if is_indexed:
            knowledge.update_index(progress)
    return knowledge
