"""Stale bots for the fake GitHub: the files that configure each, and a model of what it does in one run.

The models are written apart from the guard's reading of the files, so that a misreading closes an issue.
"""

from dataclasses import dataclass
from datetime import timedelta

LOGIN = "github-actions[bot]"
WORKFLOW = ".github/workflows/stale.yml"
WARNING = "Nothing has happened here for a while, so this issue now counts as stale."
FAREWELL = "Closed for inactivity."


def workflow(step):
    body = "\n".join(f"        {line}" for line in step.strip().splitlines()).lstrip()
    return f"on:\n  schedule:\n    - cron: '0 3 * * *'\njobs:\n  tidy:\n    steps:\n      - {body}\n"


def actions_stale(version="v10", **inputs):
    lines = [f"  {name.replace('_', '-')}: {value}" for name, value in inputs.items()]
    return workflow("\n".join([f"uses: actions/stale@{version}", "with:", *lines]))


def is_idle(issue, days):
    return issue.github.clock.now() - issue.updated_at > timedelta(days=days)


@dataclass(frozen=True)
class ActionsStale:
    idle: int
    grace: int
    label: str = "stale"
    version: tuple = (10, 3)
    exempt: tuple = ()
    only: tuple = ()
    any_of: tuple = ()
    drops: tuple = ()
    warns: bool = True
    ignores_updates: bool = False

    @property
    def files(self):
        lists = {"exempt_issue_labels": self.exempt, "only_labels": self.only, "any_of_labels": self.any_of}
        inputs = {name: repr(",".join(labels)) for name, labels in lists.items() if labels}
        timing = {"days_before_issue_stale": self.idle, "days_before_issue_close": self.grace}
        version = "v{}.{}.0".format(*self.version)
        text = actions_stale(
            version, stale_issue_label=self.label, ignore_updates=self.ignores_updates, **timing, **inputs
        )
        return {WORKFLOW: text}

    def visit(self, issue):
        has = issue.has_label
        if any(map(has, self.exempt)) or not all(map(has, self.only)):
            return
        if self.any_of and not any(map(has, self.any_of)):
            return
        if not has(self.label):
            self._mark(issue)
        elif self._was_revived(issue):
            for label in filter(has, (self.label, *self.drops)):
                issue.unlabel(label, by=LOGIN)
        elif is_idle(issue, self.grace):
            issue.close(LOGIN, reason="not_planned")

    def _mark(self, issue):
        is_old = issue.github.clock.now() - issue.created_at > timedelta(days=self.idle)
        if is_old if self.ignores_updates else is_idle(issue, self.idle):
            if self.warns:
                issue.comment(WARNING, by=LOGIN)
            issue.label(self.label, by=LOGIN)

    def _was_revived(self, issue):
        marked_at = max(e.created_at for e in issue.events if e.kind == "labeled" and e.name == self.label)
        if any(c.created_at >= marked_at and not c.author.endswith("[bot]") for c in issue.comments):
            return True
        has_other_event = any(event.created_at > marked_at for event in issue.events)
        was_updated = issue.updated_at - marked_at > timedelta(seconds=15)
        return was_updated and (self.version < (10, 3) or has_other_event)


class ClosesUnwarned:
    idle, grace = 60, 0
    script = """
uses: actions/github-script@v7
with:
  script: |
    const cutoff = Date.now() - 60 * 24 * 60 * 60 * 1000;
    for (const item of await github.paginate(github.rest.issues.listForRepo, context.repo)) {
      if (item.labels.some(each => each.name === 'good first issue')) continue;
      if (Date.parse(item.updated_at) > cutoff) continue;
      const where = {...context.repo, issue_number: item.number};
      await github.rest.issues.addLabels({...where, labels: ['inactive']});
      await github.rest.issues.update({...where, state: 'closed'});
      await github.rest.issues.createComment({...where, body: 'Closed for inactivity.'});
    }
"""

    @property
    def files(self):
        return {WORKFLOW: workflow(self.script)}

    def visit(self, issue):
        if is_idle(issue, self.idle) and not issue.has_label("good first issue"):
            issue.label("inactive", by=LOGIN)
            issue.close(LOGIN)
            issue.comment(FAREWELL, by=LOGIN)


class WarnsByComment:
    idle, grace = 23, 7
    script = """
SKIPPED_LABELS = ["good first issue", "feature request", "wip"]

for item in project.get_issues(state="open"):
    if (now - item.created_at).days < 30 or {each.name for each in item.labels} & set(SKIPPED_LABELS):
        continue
    if last_speaker(item) == "github-actions[bot]" and (now - item.updated_at).days > 7:
        item.edit(state="closed")
    elif (now - item.updated_at).days > 23:
        item.create_comment("This issue now counts as stale.")
"""

    @property
    def files(self):
        return {WORKFLOW: workflow("run: python scripts/tidy.py"), "scripts/tidy.py": self.script}

    def visit(self, issue):
        if issue.github.clock.now() - issue.created_at < timedelta(days=30):
            return
        if any(map(issue.has_label, ("good first issue", "feature request", "wip"))):
            return
        if issue.comments and issue.comments[-1].author == LOGIN and is_idle(issue, self.grace):
            issue.close(LOGIN)
        elif is_idle(issue, self.idle):
            issue.comment(WARNING, by=LOGIN)


class NeverCloses(WarnsByComment):
    script = """
SKIPPED_LABELS = ["good first issue", "enhancement", "wip"]

for item in project.get_issues(state="open"):
    if (now - item.updated_at).days > 23 and not {each.name for each in item.labels} & set(SKIPPED_LABELS):
        item.create_comment("This issue now counts as stale.")
        item.add_to_labels("stale")
"""

    def visit(self, issue):
        if is_idle(issue, self.idle) and not issue.has_label("stale"):
            issue.comment(WARNING, by=LOGIN)
            issue.label("stale", by=LOGIN)


# Each behaves as that project's bot does.
POLICIES = {
    "vllm": ActionsStale(90, 30, exempt=("keep-open",)),
    "lmdeploy": ActionsStale(7, 5, "Stale", (7, 0), any_of=("invalid", "awaiting response", "duplicate")),
    "llama.cpp": ActionsStale(30, 14, exempt=("help wanted", "good first issue", "research 🔬", "bug"), warns=False),
    "TensorRT-LLM": ActionsStale(14, 14, only=("waiting for feedback",), drops=("waiting for feedback",)),
    "sglang": ClosesUnwarned(),
    "transformers": WarnsByComment(),
    "diffusers": NeverCloses(),
}
