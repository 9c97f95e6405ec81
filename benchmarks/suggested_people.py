"""How often is a fix's author among the three people that the triage card suggested when the issue was filed?

    python -m benchmarks.suggested_people OWNER/NAME fixes.jsonl

The repository must be registered with its git history and its issues. Each line of the file has an issue's `number`
and the `pulls` that fixed it. The baseline is the three people with most commits in the 90 days before the issue.
"""

import argparse
import json
from collections import Counter
from datetime import timedelta
from pathlib import Path

from bot.diagnosis.card.area import PEOPLE_SUGGESTED
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from index.ranking.people import author_of


def most_active(history, moment):
    recent = [commit for commit in history.commits(moment) if moment - commit.date <= timedelta(days=90)]
    return [name for name, _ in Counter(author_of(each, history) for each in recent).most_common(PEOPLE_SUGGESTED)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("fixes", type=Path)
    options = parser.parse_args()
    counts = {"with a traceback": Counter(), "without": Counter()}
    with Workspace(OperatorSettings()) as workspace:
        knowledge = workspace.knowledge(workspace.repositories.named(options.repository))
        history = knowledge.codebase.history
        for case in map(json.loads, options.fixes.read_text().splitlines()):
            thread = knowledge.threads.get(case["number"])
            authors = {author_of(commit, history) for pull in case["pulls"] for commit in history.with_pull(pull)}
            if not thread or not authors:
                continue
            filed = thread.created_at
            question = question_about(knowledge, thread.as_of(filed))
            card = card_of(diagnose(knowledge, question, RepositorySettings(), filed))
            counts["with a traceback" if card.error else "without"].update(
                cases=1,
                card=bool(authors & set(card.authors)),
                most_active=bool(authors & set(most_active(history, filed))),
                had_committed=bool(authors & {author_of(commit, history) for commit in history.commits(filed)}),
            )
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
