import pytest

from index.code.versions import read_label


@pytest.mark.parametrize(
    ("text", "spelling", "version", "commit"),
    [
        ("v0.5.2", "0.5.2", "0.5.2", None),
        ("0.5.2+", "0.5.2", "0.5.2", None),
        ("0.5.1+cu118", "0.5.1+cu118", "0.5.1", None),
        ("1.0.0-RC1", "1.0.0rc1", "1.0.0rc1", None),
        ("1.19.0.dev0+eeb1df0", "1.19.0.dev0+eeb1df0", "1.19.0.dev0", "eeb1df0"),
        ("1.0.dev0+0123456", "1.0.dev0+0123456", "1.0.dev0", "0123456"),
        ("0.3rc3.dev2+ga684c01.precompiled", "0.3rc3.dev2+ga684c01.precompiled", "0.3rc3.dev2", "a684c01"),
        ("0.6.dev3+d20241001", "0.6.dev3+d20241001", "0.6.dev3", None),
        ("2.5.0+20240523", "2.5.0+20240523", "2.5.0", None),
        ("v0.5.1-12-g1a2b3c4", "0.5.1+g1a2b3c4", "0.5.1", "1a2b3c4"),
        ("0.5.5@09c77926", "0.5.5+g09c77926", "0.5.5", "09c77926"),
        ("b1234", "b1234", "1234", None),
        ("EEB1DF0", "eeb1df0", None, "eeb1df0"),
    ],
)
def test_reads_versions_as_projects_print_them(text, spelling, version, commit):
    label = read_label(text)
    assert (label.text, label.version and str(label.version), label.commit) == (spelling, version, commit)


def test_finds_the_date_of_a_nightly():
    assert read_label("2.1.0b20240521").day == "20240521"
    assert read_label("20240523").is_bare_day
    assert read_label("2.1.0").day is None


@pytest.mark.parametrize("text", ["", "latest", "--upload-pack=x", "1.0 @maintainer", "../../etc", "１.０", "1." * 200])
def test_anything_else_is_no_version(text):
    assert read_label(text) is None
