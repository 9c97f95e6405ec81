"""Finds and reads the logs that people attach to an issue. No token is sent, and no other site is asked."""

import gzip
import io
import re
import time
import zlib
from urllib.parse import urljoin, urlsplit

import requests

from bot.github.errors import Unavailable
from bot.settings.operator import PUBLIC_API_URL, OperatorSettings
from index.encoding import decode_text

MAX_BYTES = 5 * 1024 * 1024
KEPT_CHARACTERS_AT_EACH_END = 100_000
MAX_SECONDS = 30
MAX_REDIRECTS = 3
_ENDINGS = r"log|txt|debug|(?<!\.tar\.)gz"
_PATH = rf"/(?:user-attachments|[\w.-]{{1,100}}/[\w.-]{{1,100}})/files/\d{{1,20}}/[\w.%+-]{{1,200}}\.(?:{_ENDINGS})\b"


def attached_logs(text: str, settings: OperatorSettings) -> list[str]:
    return list(dict.fromkeys(re.findall(re.escape(settings.github_url) + _PATH, text, re.ASCII)))


def read_attachment(url: str, settings: OperatorSettings) -> str | None:
    """Download a log. Return None if it is gone, private, too large, not text, or on a host that is not allowed."""
    try:
        with requests.Session() as session:
            session.auth = lambda request: request  # or requests would send what it finds in ~/.netrc
            for _ in range(MAX_REDIRECTS + 1):
                if not _may_reach(url, settings):
                    return None
                with session.get(url, stream=True, allow_redirects=False, timeout=10) as reply:
                    if not reply.is_redirect:
                        return _text_of(reply)
                    url = urljoin(url, reply.headers["location"])
    except (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError) as error:
        raise Unavailable(f"an attached log could not be fetched ({type(error).__name__})") from None
    except (requests.RequestException, ValueError):
        return None
    return None


def _may_reach(url: str, settings: OperatorSettings) -> bool:
    parts, github = urlsplit(url), urlsplit(settings.github_url)
    host = parts.hostname or ""
    if "@" in parts.netloc or "\\" in parts.netloc or parts.scheme not in ("https", github.scheme):
        return False
    storage = ".githubusercontent.com" if settings.github_api_url == PUBLIC_API_URL else f".{github.hostname}"
    return parts.netloc == github.netloc or host.endswith(storage) or settings.allows_host(host)


def _text_of(reply: requests.Response) -> str | None:
    if reply.status_code >= 500 or reply.status_code == 429:
        raise Unavailable(f"an attached log could not be fetched ({reply.status_code})", reply.status_code)
    if reply.status_code != 200 or int(reply.headers.get("content-length", 0)) > MAX_BYTES:
        return None
    content = bytearray()
    deadline = time.monotonic() + MAX_SECONDS
    for chunk in reply.iter_content(64 * 1024):
        content += chunk
        if len(content) > MAX_BYTES or time.monotonic() > deadline:
            return None
    if content.startswith(b"\x1f\x8b"):
        try:
            content = bytearray(gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1))
        except (OSError, EOFError, zlib.error):
            return None
        if len(content) > MAX_BYTES:
            return None
    text = decode_text(bytes(content))
    if "\0" in text[:1000]:
        return None
    if len(text) > 2 * KEPT_CHARACTERS_AT_EACH_END:
        # A log starts with its versions and ends with its failure.
        text = f"{text[:KEPT_CHARACTERS_AT_EACH_END]}\n{text[-KEPT_CHARACTERS_AT_EACH_END:]}"
    return text.replace("\0", "")
