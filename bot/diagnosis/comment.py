"""Writes a diagnosis as a comment, in the reporter's language."""

from bot.checks.install import install_command, target_release
from bot.diagnosis.result import Diagnosis
from bot.render.templating import render
from bot.settings.diagnosis import DiagnosisSettings
from index.code import evidence
from index.code.facts import Build
from index.search.match import Match
from index.store.repositories import Repository
from index.threads.resolution import Source
from signatures import Failure


def write_comment(
    diagnosis: Diagnosis, repository: Repository, settings: DiagnosisSettings, *, for_reporter: bool
) -> str:
    language = diagnosis.report.language
    fix, resolution, failure = diagnosis.fix, diagnosis.resolution, diagnosis.report.failure
    checks = (*diagnosis.build.evidence, *(fix.containment.evidence if fix and fix.containment else ()))

    def link(source: Source) -> str:
        return repository.link(resolution.number, source.comment_id) if resolution else repository.url

    return render(
        f"diagnosis/templates/comment.{language}.md.j2",
        diagnosis=diagnosis,
        package=diagnosis.package,
        build=diagnosis.build,
        fix=fix,
        resolution=resolution,
        changes=_changes(diagnosis),
        running=_in_language(_running(diagnosis.build), language),
        target=target_release(diagnosis),
        command=install_command(diagnosis, repository, settings) if fix else None,
        error=_error(failure) if failure else "",
        site=next(reversed(failure.fingerprint.stack), "").removesuffix(":") if failure else "",
        likeness=_likeness(diagnosis.basis),
        checks=[_in_language(check, language) for check in dict.fromkeys(checks)] if fix else [],
        link=link,
        for_reporter=for_reporter,
    )


def _changes(diagnosis: Diagnosis) -> list[str]:
    fix = diagnosis.fix
    if fix is None:
        return []
    return [f"#{number}" for number in fix.pulls] or ([fix.commit[:9]] if fix.commit else [])


def _running(build: Build) -> str:
    """The stated version where the traceback does not speak against it, and otherwise what the traceback fits."""
    if build.stated and build.agreement != "contradicts":
        return build.stated
    return evidence.code(build.releases, build.commits)


def _error(failure: Failure) -> str:
    first_line = failure.message.strip().partition("\n")[0]
    return ": ".join(filter(None, [(failure.type or "").rpartition(".")[2], first_line]))


def _likeness(match: Match | None) -> str | None:
    if match is None:
        return None
    if "same_stack" in match.signals:
        return "stack"
    if "same_site" in match.signals:
        return "site"
    return "error" if "same_error" in match.signals else "change"


def _in_language(sentence: str, language: str) -> str:
    return sentence.zh if language == "zh" and isinstance(sentence, evidence.Evidence) else sentence
