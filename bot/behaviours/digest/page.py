"""The digest as HTML, with its charts."""

from markupsafe import Markup

from bot.behaviours.digest import charts
from bot.behaviours.digest.model import Digest
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.words import limits_note, one_line, pieces, the_rest
from bot.render.html import render_page


def fragment(digest: Digest, survey: Survey) -> Markup:
    html = render_page(
        "behaviours/digest/templates/digest.html.j2",
        digest=digest,
        timeline=charts.timeline(survey),
        versions=charts.versions(survey),
        version_weeks=charts.VERSION_WEEKS,
        limits=limits_note(digest.limits),
        one_line=one_line,
        pieces=pieces,
        the_rest=the_rest,
    )
    return Markup(html)


def whole_page(digest: Digest, survey: Survey) -> str:
    return render_page("behaviours/digest/templates/page.html.j2", digest=digest, fragment=fragment(digest, survey))
