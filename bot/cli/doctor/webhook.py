"""Checks the webhook from GitHub's side, which alone knows whether deliveries arrive."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from bot.cli.doctor.result import Result
from bot.github.app import GitHubApp
from bot.github.errors import NotFound
from bot.github.registration import Attempt, Webhook, read_webhook, recent_attempts
from bot.settings.operator import OperatorSettings

ATTEMPTS_READ = 50


def check_webhook(settings: OperatorSettings, app: GitHubApp, page: str) -> Iterator[Result]:
    """`page` is where the App's owner changes it."""
    try:
        webhook = read_webhook(app)
    except NotFound:
        webhook = Webhook("", has_secret=False, checks_certificate=True)
    yield _check_settings(settings, webhook, page)
    if webhook.url:
        yield _check_deliveries(recent_attempts(app, ATTEMPTS_READ), page)


def _check_settings(settings: OperatorSettings, webhook: Webhook, page: str) -> Result:
    address = urlsplit(webhook.url)
    set_url = f"At {page} make the webhook active, with this server's public address followed by /webhook."
    if not webhook.url:
        return Result("webhook", "problem", "The App has no webhook.", set_url)
    if settings.webhook_secret is None or not webhook.has_secret:
        side = "GitHub" if settings.webhook_secret else "This server"
        detail = f"{side} has no webhook secret, so every delivery is refused."
        return Result("webhook", "problem", detail, _same_secret(page))
    shown = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
    if not address.path.endswith("/webhook"):
        return Result("webhook", "warning", f"{shown} does not end in /webhook.", set_url)
    if not webhook.checks_certificate or (address.scheme != "https" and settings.github_url.startswith("https")):
        mend = f"At {page} use an https address, with SSL verification on."
        return Result("webhook", "warning", f"Deliveries to {shown} could be read on the way.", mend)
    return Result("webhook", "ok", f"Signed, and sent to {shown}")


def _check_deliveries(attempts: list[Attempt], page: str) -> Result:
    if not attempts:
        mend = "Comment on an issue in an installed repository, then run this again."
        return Result("deliveries", "warning", "GitHub has sent nothing lately, so the webhook is untested.", mend)
    last = attempts[0]
    when = f"{last.sent_at:%Y-%m-%d %H:%M} UTC"
    if not _arrived(last):
        detail = f"The last one, at {when}, was not taken: {last.outcome}."
        return Result("deliveries", "problem", detail, _mend_delivery(last.status, page))
    arrived = sum(map(_arrived, attempts))
    return Result("deliveries", "ok", f"{arrived} of the last {len(attempts)} arrived, the latest at {when}.")


def _arrived(attempt: Attempt) -> bool:
    return 200 <= attempt.status < 300


def _mend_delivery(status: int, page: str) -> str:
    if status == 401:
        return _same_secret(page)
    if status == 413:
        return "Let the proxy in front of this server pass bodies of up to 25 MB."
    if 300 <= status < 500:
        return f"Correct the webhook's URL at {page} or the proxy in front of this server. GitHub follows no redirect."
    return "Start `fixtrail serve`, and make sure that GitHub can reach it. It then fetches what it missed."


def _same_secret(page: str) -> str:
    return f"Put the same secret in FIXTRAIL_WEBHOOK_SECRET and at {page}"
