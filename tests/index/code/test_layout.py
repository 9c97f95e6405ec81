import pytest

from index.code.layout import Layout
from signatures.facts import Frame


def frame(path, language="python"):
    return Frame(path, 1, "run", language, path)


@pytest.mark.parametrize(
    ("package", "folder", "module"),
    [
        ("acme", "acme", "acme/run.py"),
        ("acme", "src/acme", "acme/run.py"),
        ("acme-llm", "python/llm/src/acme_llm", "acme_llm/run.py"),
        ("acme-core", "libs/core/acme_core", "acme_core/run.py"),
        ("acme-intel", "acme/intel", "acme/intel/run.py"),
        ("pyacme", "lib/acme", "acme/run.py"),
    ],
)
@pytest.mark.parametrize("home", ["/usr/lib/python3/dist-packages", "C:/Python311/Lib/site-packages", "/my fork/src"])
def test_finds_a_module_wherever_it_is_kept_and_run(package, folder, module, home):
    layout = Layout([f"{folder}/__init__.py", f"{folder}/run.py", "tests/__init__.py"], package)
    assert layout.find_module(frame(f"{home}/{module}")) == module
    assert layout.paths_of(module) == [f"{folder}/run.py"]


@pytest.mark.parametrize(
    "path",
    [
        "/env/site-packages/acme/onnx/run.py",
        "/env/site-packages/other/acme/intel/run.py",
        "/env/site-packages/router/run.py",
        "/home/reporter/tests/run.py",
    ],
)
def test_leaves_out_other_distributions_and_the_reporters_own_files(path):
    folders = ("acme/intel", "tests", "router/python/router")
    layout = Layout([f"{folder}/{name}" for folder in folders for name in ("__init__.py", "run.py")], "acme-intel")
    assert layout.find_module(frame(path)) is None


def test_a_package_may_be_one_file():
    assert Layout(["acme.py", "setup.py"], "acme").find_module(frame("/env/site-packages/acme.py")) == "acme.py"


def test_finds_native_files_unless_their_name_is_ambiguous():
    layout = Layout(["csrc/cache.cu", "csrc/cpu/util.h", "csrc/gpu/util.h"], "acme")
    assert layout.find_path(frame("cache.cu", "native")) == "csrc/cache.cu"
    assert layout.find_path(frame("/build/csrc/gpu/util.h", "native")) == "csrc/gpu/util.h"
    assert layout.find_path(frame("util.h", "native")) is None
