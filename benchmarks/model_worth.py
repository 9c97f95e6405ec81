"""How often each model puts the right earlier issue first, among the first three and among the first five.

python -m benchmarks.model_worth EXPORT OWNER/NAME none MODEL...

The right issues are the earlier ones that people link in a thread's comments, and that its report does not name.
"""

import argparse
import tempfile
from pathlib import Path

from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from index.importing.importer import Importer
from index.knowledge import Knowledge
from index.search.match import Query
from index.threads.model import Thread
from index.threads.references import find_references
from signatures import parse_report

PLACES = (1, 3, 5)


def linked_earlier(thread: Thread, repository: str, issues: set[int]) -> set[int]:
    def named_in(text: str) -> set[int]:
        return {reference.number for reference in find_references(text, repository)} & issues

    linked = set().union(*(named_in(comment.body) for comment in thread.comments if not comment.author.is_bot))
    return {number for number in linked - named_in(thread.body) if number < thread.number}


def hits(knowledge: Knowledge) -> str:
    issues, found = set(knowledge.threads.numbers()), []
    for thread in knowledge.threads.each(sorted(issues)):
        if right := linked_earlier(thread, knowledge.repository.name, issues):
            report = parse_report(thread.body, thread.title, knowledge.package)
            query = Query(report, thread.author.login, thread.number, excluded={thread.number})
            found.append([match.number in right for match in knowledge.search.find(query, thread.created_at).issues])
    return f"{', '.join(str(sum(any(each[:place]) for each in found)) for place in PLACES)} of {len(found)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path)
    parser.add_argument("repository")
    parser.add_argument("models", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for model in options.models:
            with Workspace(OperatorSettings(home=home, database_url=None, model=model)) as workspace:
                knowledge = workspace.knowledge(workspace.repositories.add(options.repository))
                with options.export.open("rb") as export:
                    Importer(knowledge.threads, options.repository, print).load(export)
                knowledge.update_index()
                print(f"{model}: {knowledge.embedder.problem or hits(knowledge)}", flush=True)


if __name__ == "__main__":
    main()
