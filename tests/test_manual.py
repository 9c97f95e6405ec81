"""The README's examples run as shown, and the manual's links and settings are valid."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bot.settings.file import parse_settings

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def run(command, folder):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "200"}
    return subprocess.run(command, shell=True, cwd=folder, env=os.environ | path, capture_output=True, text=True)


def test_the_readmes_commands_print_what_it_shows(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    session = re.search(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    examples = [each.splitlines() for each in session.split("$ ")[1:]]
    assert len(examples) > 1
    for command, *shown in examples:
        done = run(command, tmp_path)
        assert done.returncode == 0, done.stderr
        assert [line for line in shown if " ".join(line.split()) not in " ".join(done.stdout.split())] == []


def test_explain_shows_the_card_of_the_readmes_picture(tmp_path):
    demo = ROOT / "examples/demo"
    done = run(f"sh {demo}/engine/make-history.sh . && fixtrail explain --card {demo}/crash-after-upgrade.md", tmp_path)
    assert "Crash: cache.h:4" in done.stdout and "worked in b4101 and fails in b4104" in done.stdout


@pytest.mark.skipif(not (shutil.which("g++") or os.environ.get("CI")), reason="needs g++")
@pytest.mark.parametrize(("report", "tag"), [("unknown-architecture", "b4101"), ("crash-after-upgrade", "b4104")])
def test_the_demos_reports_are_its_engines_real_output(tmp_path, report, tag):
    text = (ROOT / f"examples/demo/{report}.md").read_text()
    command, error = re.search(r"\$ (.+)\n(.+)", text).groups()
    build = f"sh {ROOT}/examples/demo/engine/make-history.sh . && git checkout -q {tag} && g++ main.cpp -o tinyengine"
    assert error in run(f"{build} && {command}", tmp_path).stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_every_example_of_settings_is_valid():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.S)
    assert examples and all(parse_settings(example).model_fields_set for example in examples)
