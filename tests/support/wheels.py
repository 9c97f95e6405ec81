"""Real wheels, and a simple index on loopback that serves them."""

import html
import json
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.git_repository import moment


def build_wheel(folder, package, version, files, *, date="1980-01-01", tag="py3-none-any", metadata=()):
    """`files` maps paths to text or bytes, and `metadata` are further lines of METADATA. Returns the wheel's path.

    The default `date` is one that says nothing.
    """
    name = f"{package.replace('-', '_')}-{version}"
    headers = ["Metadata-Version: 2.1", f"Name: {package}", f"Version: {version}", *metadata]
    files = files | {
        f"{name}.dist-info/METADATA": "".join(f"{header}\n" for header in headers),
        f"{name}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{name}.dist-info/RECORD": "",
    }
    path = Path(folder, f"{name}-{tag}.whl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in files.items():
            archive.writestr(zipfile.ZipInfo(member, moment(date).timetuple()[:6]), content, zipfile.ZIP_DEFLATED)
    return path


class WheelIndex:
    """Serves the wheels and source archives in a folder at `url`, while its `with` block lasts.

    `ranges` is "all", "no-suffix" (as on some CDNs) or "none". `yanked`, `uploaded` and `pythons`, which holds each
    file's `requires-python`, go by file name.
    """

    def __init__(self, folder, *, ranges="all", as_json=True, yanked=(), uploaded=None, pythons=None, root="simple"):
        self.folder, self.ranges, self.as_json, self.root = Path(folder), ranges, as_json, root
        self.yanked, self.uploaded, self.pythons = yanked, uploaded or {}, pythons or {}
        self.requests = []
        self.bytes_sent = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.index = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/{root}/"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def page(self, project):
        """The content type and the body, or None for an unknown project. The root lists every project."""
        if not project:
            names = sorted({path.name.partition("-")[0].replace("_", "-") for path in self.folder.glob("*-*")})
            links = [f'<a href="{name}/">{name}</a>' for name in names]
            return self._either(links, projects=[{"name": name} for name in names])
        names = sorted(path.name for path in self.folder.glob(f"{project.replace('-', '_')}-*"))
        if not names:
            return None
        return self._either(map(self._link, names), name=project, files=list(map(self._file, names)))

    def _either(self, links, **fields):
        if self.as_json:
            return "application/vnd.pypi.simple.v1+json", json.dumps({"meta": {"api-version": "1.1"}, **fields})
        return "text/html", "".join(links)

    def _link(self, name):
        marks = " data-yanked" if name in self.yanked else ""
        marks += f' data-requires-python="{html.escape(self.pythons[name])}"' if name in self.pythons else ""
        return f'<a href="/files/{html.escape(name)}"{marks}>{name}</a>'

    def _file(self, name):
        file = {"filename": name, "url": f"/files/{name}", "hashes": {}, "yanked": name in self.yanked}
        file |= {"upload-time": moment(self.uploaded[name]).isoformat()} if name in self.uploaded else {}
        return file | {"requires-python": self.pythons.get(name)}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server.index
        index.requests.append(self.path)
        section, _, name = self.path.strip("/").partition("/")
        if section == index.root and (page := index.page(name)):
            self._reply(200, page[1].encode(), {"Content-Type": page[0]})
        elif section == "files" and (index.folder / name).is_file():
            self._send_file((index.folder / name).read_bytes(), index.ranges)
        else:
            self._reply(404, b"", {})

    do_HEAD = do_GET

    def _send_file(self, content, ranges):
        wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if not wanted or ranges == "none":
            return self._reply(200, content, {})
        if not wanted[1] and ranges == "no-suffix":
            return self._reply(501, b"", {})
        first = int(wanted[1]) if wanted[1] else max(0, len(content) - int(wanted[2]))
        part = content[first : int(wanted[2]) + 1] if wanted[1] and wanted[2] else content[first:]
        return self._reply(206, part, {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(content)}"})

    def _reply(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.server.index.bytes_sent += len(body)
            try:
                self.wfile.write(body)
            except ConnectionError:
                self.close_connection = True  # A client that wanted a range hangs up on a whole file.

    def log_message(self, *_):
        """Keep the tests' output clean."""
