"""Versions, and the rest of the environment, in the forms in which people give them."""

import pytest

from signatures import parse_report


def read(text, package="quill"):
    return parse_report(text, package=package).environment


def versions(text, package="quill"):
    return {name: found.version for name, found in read(text, package).packages.items()}


@pytest.mark.parametrize(
    "text",
    [
        "quill==0.5.1",
        "Quill    0.5.1    /src/quill",
        "quill   0.5.1   pypi_0   pypi",
        "Name: quill\nVersion: 0.5.1",
        "Quill Version: 0.5.1+",
        "- **Quill version** (e.g. 0.1.0): `v0.5.1`",
        "### Quill version or commit\n\n0.5.1",
        "Quill version\n0.5.1",
        "| Package | Version |\n|---|---|\n| quill | 0.5.1 |",
        "| quill | os |\n|---|---|\n| 0.5.1 | any |",
        ">>> quill.__version__\n'0.5.1'",
        "Uninstalling quill-0.4.0:\nSuccessfully installed quill-0.5.1",
        " - quill==0.4.0\n + quill==0.5.1",
        "docker run registry.example.com:5000/acme/quill-server:v0.5.1-cu124",
        "pip install ./quill-0.5.1-py3-none-any.whl",
        "INFO 03-09 10:15:01 [api.py:7] Quill API server version 0.5.1",
        "Version: 0.5.1",
        "- Quill version: latest (0.5.1)",
        "- Quill version: HEAD detached at v0.5.1",
        "- Quill version (you are using):\n0.5.1",
        "### Quill Version or Commit ID\n\nquill-win-x64-0.5.1.zip",
        "Name: quill Version: 0.5.1 Summary: An engine",
        '{"output": "Package  Version\\nquill    0.5.1\\n"}',
        "I'm on v0.5.1.",
        "I am using [v0.5.1](https://example.com/releases)",
        "Just using Docker image 0.5.1",
        "quill＝0.5.1",
        "### Your current environment\n\n0.5.1",
        "$ quill --version\n0.5.1",
        "```\npip list | grep quill  # -> 0.5.1\n```",
        "```python\nprint(quill.__version__)  # '0.5.1'\n```",
        "[Quill] Quill version: 0.5.1Traceback (most recent call last):",
        "WARNING 03-09 10:15:01 [a.py:7] Plugin requires quill version: [0.3.0 ~ 0.4.0], but found version: 0.5.1",
        "a.py:7: UserWarning: A Quill version >=0.3 and <0.5 is required for this plugin (detected version 0.5.1)",
        "It needs quill>=0.3.0, and I have quill 0.5.1",
        "Is it fixed in quill 0.6.0? I am using 0.5.1",
        "I will try quill 0.6.0 next week. This is quill 0.5.1",
        "quill的版本是0.5.1，还没试过quill 0.6.0",
        "requirements.txt:\n```\nquill==0.4.0\n```\npip list:\n```\nquill   0.5.1\n```",
    ],
)
def test_installed_version(text):
    assert versions(text) == {"quill": "0.5.1"}


@pytest.mark.parametrize(
    "text",
    [
        "The card requires quill 0.4.0 or later.",
        "<!-- quill 0.1.0 -->",
        "- Quill version [e.g. 0.4.2]:",
        "I upgraded jetty to 9.4.21.",
        "See [quill 0.4.0 is slow](https://example.com/issues/1).",
        "### Quill version\n\n0.00.101.204 I srv load: loading",
        "### Quill version\n\n0.00.101.204",
        "```\npip install quill  # needs 0.4.0\n```",
        "docker run nvcr.io/nvidia/pytorch:24.01-py3",
        "The server listens on 127.0.0.1 with CUDA 12.4.1 and Ubuntu 22.04.3.",
        "### OS Version\n\n20.04.3 LTS",
        "temperature: 0.7\nloss 0.25",
        "The model is Llama 3.1 8B, from acme/chat-7b-v0.2.",
        "Collecting quill==0.4.0",
        "- Quill version: not sure, with CUDA 11.2",
        "- Quill version: >0.4",
        "2025.05.08 update: still broken",
        "The latest release of eigen, 3.3.7, lacks it.",
        "FROM nvcr.io/nvidia/pytorch:24.01-py3",
        "The bug came with commit abc1234, which removed the check.",
    ],
)
def test_nothing_is_installed(text):
    assert versions(text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "This worked in 0.4.1, and fails with 0.5.0.",
        "After upgrading quill from 0.4.1 to 0.5.0 it hangs",
        "quill 0.4.1 works but quill 0.5.0 does not",
        "quill 0.5.0 doesn't work. Downgrading to quill==0.4.1 fixes it.",
        "Quill version: 0.5.0 (0.4.1 is fine)",
        "quill 0.5.0 报错，0.4.1是正常的",
    ],
)
def test_last_good_version(text):
    assert (versions(text), read(text).last_good) == ({"quill": "0.5.0"}, {"quill": "0.4.1"})


def test_a_nameless_version_needs_the_package_to_be_known():
    environment = read("It worked in 0.4.1. Now I'm on v0.5.1.", package=None)
    assert (environment.packages, environment.last_good) == ({}, {"": "0.4.1"})


def test_several_packages_on_one_line():
    environment = read("torch: 2.4.0+cu121, Huggingface_Hub: 0.24.6, python: 3.10")
    assert {name: found.version for name, found in environment.packages.items()} == {
        "torch": "2.4.0+cu121",
        "huggingface-hub": "0.24.6",
    }
    assert (environment.python, environment.cuda) == ("3.10", "12.1")


def test_a_flavour_of_the_package_is_the_package():
    assert versions("quill-gpu   0.5.1") == {"quill-gpu": "0.5.1", "quill": "0.5.1"}


@pytest.mark.parametrize("text", ["I use Acme.ML.Quill.Gpu 0.5.1", "I took quill-linux-x64-0.5.1 from the site"])
def test_builds_for_other_platforms_are_the_package(text):
    assert versions(text)["quill"] == "0.5.1"


def test_a_post_release_typed_with_a_space():
    assert versions("I run quill 0.5.1 Post2") == {"quill": "0.5.1.post2"}


def test_a_bare_number_belongs_to_the_package_that_it_was_given_to():
    assert versions("I have torch 2.7.0.\nIt is slow on v2.7.0.") == {"torch": "2.7.0"}


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("I built main at commit abc1234.", None),
        ("quill @ git+https://example.com/quill.git@abc1234", None),
        ("Quill Version: 0.5.1@abc1234", "0.5.1"),
        ("quill: 0.5.1+abc1234", "0.5.1+abc1234"),
        ("quill==0.5.2.dev7+gabc1234.d20250309", "0.5.2.dev7+gabc1234.d20250309"),
    ],
)
def test_commit(text, version):
    package = read(text).packages["quill"]
    assert (package.version, package.commit) == (version, "abc1234")


@pytest.mark.parametrize(
    ("text", "method"),
    [
        ("I ran pip install -U quill", "pip"),
        ('File "/env/site-packages/quill/a.py", line 1, in f\nKeyError: 1', "pip"),
        ('I ran pip install quill\nFile "/src/quill/a.py", line 1, in f\nKeyError: 1', "checkout"),
        ("I built it from source.", "checkout"),
        ("image: acme/quill:latest", "image"),
        ("quill==0.5.1+rocm63", "vendor"),
        ("docker run rocm/quill:latest", "vendor"),
        ("docker run library/redis:7.2.4", None),
    ],
)
def test_install_method(text, method):
    assert read(text).install == method


def test_the_traceback_outranks_a_sentence_about_python():
    text = 'I use Python 3.12\nFile "/usr/lib/python3.9/site-packages/quill/a.py", line 1, in f\nKeyError: 1'
    assert read(text).python == "3.9"


def test_machine_and_model_in_prose():
    environment = read("On Windows 11 with an RTX 4090 and CUDA 12.6: --model /models/Tiny-7B --quantization gptq")
    assert (environment.os, environment.gpu, environment.cuda) == ("Windows 11", "RTX 4090", "12.6")
    assert (environment.model, environment.quantization) == ("Tiny-7B", "gptq")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```\nPyTorch 2.1.0 with CUDA 1201 (you have 2.2.0)\n```", {"torch": "2.2.0"}),
        ("quill 0.6.6post1", {"quill": "0.6.6.post1"}),
        ("build: 4100 (0a1b2c3d) with cc for x86_64-linux-gnu", {"llama-cpp": "b4100", "quill": "b4100"}),
        ("version: 4100 (0a1b2c3d)\nbuilt with MSVC", {"llama-cpp": "b4100", "quill": "b4100"}),
        ("image: ghcr.io/ggml-org/llama.cpp:server-cuda-b4100", {"llama-cpp": "b4100"}),
        ("docker run nvcr.io/nvidia/tritonserver:24.08-trtllm-python-py3", {"tritonserver": "24.08"}),
        ("Package   Version\n-------   -------\npywin32   306", {"pywin32": "306"}),
        ("With quill_core 0.1.26 it stops.", {"quill-core": "0.1.26"}),
    ],
)
def test_unusual_spellings_of_versions(text, expected):
    assert versions(text) == expected


@pytest.mark.parametrize("title", ["v0.6.0 release tracker", "Release v0.6.0", "[Tracker] Fixes for quill 0.6.0"])
def test_a_planned_release_is_not_the_reporters_version(title):
    assert parse_report("These go in v0.6.0.", title, "quill").environment.packages == {}


def test_a_screenshots_address_is_no_commit():
    form = "### Git commit\n\n![Image](https://example.org/assets/0b8fc84f-a949-4f49-a5a2-e4aa9c7b7876)"
    assert parse_report(form, package="quill").environment.packages == {}


def test_a_version_of_four_parts_in_an_image_tag_is_read_whole():
    report = parse_report("docker run example/stack:rocm6.4.1_quill_0.9.0.1_20250605", package="quill")
    assert report.environment.packages["quill"].version == "0.9.0.1"
