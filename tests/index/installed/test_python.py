"""Finding an environment's packages and its pip's index from files alone."""

import os
from pathlib import Path

import pytest

from index.installed.distributions import Distributions
from index.installed.pip_settings import indexes_of_pip
from index.installed.python import Python, find_python
from signatures import FixtrailError


@pytest.fixture(autouse=True)
def _bare_account(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("PIP_", "XDG_", "PYENV_", "CONDA_", "VIRTUAL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def lay_out(files):
    """A name that ends in a slash is a folder."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            Path(name).mkdir()
        else:
            Path(name).write_text(text)
            Path(name).chmod(0o755)


BASE = {"base/bin/python3": "", "base/lib/python3.12/site-packages/": ""}
VENV = {"env/bin/python": "", "env/lib/python3.12/site-packages/": ""}


@pytest.mark.parametrize(
    ("files", "given", "version", "sites"),
    [
        ({**BASE, "base/lib/python3.1/site-packages/": ""}, "base", "3.12", ["base/lib/python3.12/site-packages"]),
        (
            {**BASE, **VENV, "env/pyvenv.cfg": "home = base/bin\nversion_info = 3.12.4.final.0"},
            "env/bin/python",
            "3.12.4",
            ["env/lib/python3.12/site-packages"],
        ),
        (
            {**BASE, **VENV, "env/pyvenv.cfg": "home = base/bin\ninclude-system-site-packages = true"},
            "env",
            "3.12",
            ["env/lib/python3.12/site-packages", "base/lib/python3.12/site-packages"],
        ),
        (
            dict.fromkeys(
                ["usr/bin/python3.9", "usr/lib/python3/dist-packages/", "usr/local/lib/python3.9/dist-packages/"], ""
            ),
            "usr/bin/python3.9",
            "3.9",
            ["usr/local/lib/python3.9/dist-packages", "usr/lib/python3/dist-packages"],
        ),
        (
            {"env/Scripts/python.exe": "", "env/Lib/site-packages/": "", "env/pyvenv.cfg": "version = 3.10.2\r\n"},
            "env",
            "3.10.2",
            ["env/Lib/site-packages"],
        ),
        (
            {"pyenv/shims/python": "", ".python-version": "3.12\n"}
            | {name.replace("base", f"pyenv/versions/3.12.{patch}"): "" for name in BASE for patch in (9, 10)},
            "pyenv/shims/python",
            "3.12",
            ["pyenv/versions/3.12.10/lib/python3.12/site-packages"],
        ),
    ],
)
def test_the_package_folders_of_each_kind_of_environment(tmp_path, files, given, version, sites):
    lay_out(files)
    python = find_python(given)
    assert (python.version, [site.absolute() for site in python.sites]) == (
        version,
        [tmp_path / each for each in sites],
    )


def test_a_module_belongs_to_the_package_that_lists_it_even_in_a_shared_folder(tmp_path):
    lay_out(
        {
            "site/acme-1.0.dist-info/RECORD": "acme/core/__init__.py,,\r\n../../bin/acme,,\r\n",
            "site/Acme_Intel-2.0.dist-info/RECORD": "acme/intel/__init__.py,,\n",
            "site/six-1.16.0.dist-info/RECORD": "six.py,,\n",
            "site/old.egg-info/PKG-INFO": "Name: old\nVersion: 0.3\n",
            "site/~roken-1.0.dist-info/RECORD": "",
        }
    )
    installed = Distributions(Python(tmp_path, None, (tmp_path / "site",)))
    modules = ("acme/intel/gone.py", "acme/core", "six/moves", "acme/other", "acm")
    assert [each and each.name for each in map(installed.providing, modules)] == [
        "acme-intel",
        "acme",
        "six",
        None,
        None,
    ]
    assert sorted(installed) == ["acme", "acme-intel", "old", "six"]
    assert (installed["acme"].has_program("acme"), list(installed["acme"].files)) == (True, ["acme/core/__init__.py"])


def test_pips_settings_override_each_other_as_they_do_for_pip(tmp_path, monkeypatch):
    def index():
        return indexes_of_pip(Python(tmp_path / "env", None, ())).urls[0]

    lay_out({".config/pip/pip.conf": "[global]\nindex-url = http://user.invalid/a%20b\n"})
    assert index() == "http://user.invalid/a%20b"
    lay_out({"env/pip.conf": "[install]\nindex_url = http://install.invalid\n[global]\nindex-url = http://env.invalid"})
    assert index() == "http://install.invalid"
    monkeypatch.setenv("PIP_INDEX_URL", "http://variable.invalid")
    assert index() == "http://variable.invalid"
    lay_out({"env/pip.conf": "index-url = http://me:secret@no-section.invalid"})
    with pytest.raises(FixtrailError, match=r"env/pip\.conf are not valid") as refused:
        index()
    assert "secret" not in str(refused.value)
