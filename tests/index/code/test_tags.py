from datetime import UTC, datetime

import pytest

from index.code.tags import UNNAMED, tagged_releases
from index.git.refs import Tag


@pytest.mark.parametrize(
    ("names", "versions"),
    [
        ("v1.0.0 1.1.0 v1.1.0.post1 v1.2.0rc1", "1.0.0 1.1.0 1.1.0.post1 1.2.0rc1"),
        ("release-1.0 rel/1.1 acme-v1.2 acme/v1.3 acme==1.4", "1.0 1.1 1.2 1.3 1.4"),
        ("b999 b1000", "b999 b1000"),
        ("v0.24 v0.24.0", "0.24.0"),
        ("v0.7.1 v0.7.2 v0.7.2.0", "0.7.1 0.7.2"),
        ("v0.5.0 2024.07.10 v0.6.0", "0.5.0 0.6.0"),
        ("v0.5.0 2024.1.0 2024.2.0", "0.5.0 2024.1.0 2024.2.0"),
        ("v1.0 v0.1.dev0 v1.0+rocm v1.0-Gaudi-1.16.0 nightly router-v2.0", "1.0"),
        ("engine-1.0 engine-1.1 docs-7.0", "1.0 1.1"),
        ("v2.1.0.dev20240523", "2.1.0.dev20240523"),
    ],
)
def test_which_tags_are_releases(names, versions):
    tags = [Tag(name, "0" * 40, datetime(2024, 1, day, tzinfo=UTC)) for day, name in enumerate(names.split(), 1)]
    releases = tagged_releases(tags, {"acme", UNNAMED}, (), lambda commit: 0)
    assert [releases[version].version for version in sorted(releases)] == versions.split()
