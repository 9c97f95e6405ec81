"""The build back end of every generated package. It needs nothing installed, and is copied into their repositories.

`NAME.pyx` is compiled to a module that has no source, and `NAME.in` becomes `NAME.py`, so git has neither module.
"""

import marshal
import tomllib
import zipfile
from importlib.util import MAGIC_NUMBER
from pathlib import Path


def made_from(files):
    made = {}
    for path, text in files.items():
        if path.endswith(".pyx"):
            made[path[:-1] + "c"] = MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(text, path, "exec"))
        elif path.endswith(".in"):
            rows = (line.split() for line in text.splitlines())
            made[path[:-2] + "py"] = "".join(f"def {a}_{b}():\n    return {value}\n" for a, b, value in rows).encode()
    return made


def write_wheel(folder, files, editable_from=None):
    """`files` are the repository's. Returns the wheel's name."""
    project = tomllib.loads(files["pyproject.toml"])["project"]
    name = f"{project['name']}-{project['version']}"
    headers = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {project['version']}"]
    headers.append(f"Requires-Python: {project['requires-python']}")
    headers += [f"Requires-Dist: {need}" for need in project["dependencies"]]
    for extra, needs in project.get("optional-dependencies", {}).items():
        headers += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {need}; extra == "{extra}"' for need in needs)]
    members = {path: text for path, text in files.items() if "/" in path and path.endswith(".py")} | made_from(files)
    if editable_from:
        members = {f"{project['name']}.pth": f"{editable_from}\n"}
    members[f"{name}.dist-info/METADATA"] = "\n".join(headers) + "\n"
    members[f"{name}.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = f"{name}.dist-info/RECORD"
    members[record] = "".join(f"{path},,\n" for path in [*members, record])
    with zipfile.ZipFile(Path(folder, f"{name}-py3-none-any.whl"), "w") as wheel:
        for path, content in members.items():
            wheel.writestr(zipfile.ZipInfo(path), content)
    return f"{name}-py3-none-any.whl"


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    return write_wheel(wheel_directory, _sources())


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    for path, content in made_from(_sources()).items():
        Path(path).write_bytes(content)
    return write_wheel(wheel_directory, _sources(), editable_from=Path.cwd())


def _sources():
    paths = (path for ending in ("py", "pyx", "in", "toml") for path in Path().glob(f"**/*.{ending}"))
    return {path.as_posix(): path.read_text() for path in paths}
