"""Opens the App that the operator's settings name, whether variables or the set-up page supplied them."""

from pathlib import Path

from bot.github.app import GitHubApp
from bot.settings.operator import InvalidOperatorSettings, OperatorSettings

LARGEST_KEY_BYTES = 64 * 1024


def configured_app(settings: OperatorSettings) -> GitHubApp | None:
    """Return the configured App, or None if none is set up yet."""
    if settings.app_id is None and settings.private_key_file is None:
        return None
    if settings.app_id is None:
        raise InvalidOperatorSettings("FIXTRAIL_PRIVATE_KEY_FILE is set, but FIXTRAIL_APP_ID is not")
    if settings.private_key_file is None:
        raise InvalidOperatorSettings("FIXTRAIL_APP_ID is set, but FIXTRAIL_PRIVATE_KEY_FILE is not")
    return GitHubApp(settings.github_api_url, settings.app_id.strip(), _read_key(settings.private_key_file))


def _read_key(file: Path) -> str:
    if "PRIVATE KEY" in str(file):
        raise InvalidOperatorSettings("FIXTRAIL_PRIVATE_KEY_FILE holds the key itself; it takes the path of a file")
    try:
        with file.expanduser().open("rb") as opened:
            content = opened.read(LARGEST_KEY_BYTES).decode("utf-8-sig")
    except OSError as error:
        raise InvalidOperatorSettings(f"cannot read the App's private key at {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InvalidOperatorSettings(f"the App's private key at {file} is not UTF-8; use GitHub's .pem file") from None
    # A key that went through an environment variable often has a literal "\n" for each line end.
    return content.replace("\\n", "\n")
