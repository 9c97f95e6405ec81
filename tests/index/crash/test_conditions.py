import pytest

from index.crash.conditions import check_of, compare
from index.syntax import SourceFile, read_syntax


def check(code):
    return check_of(read_syntax(SourceFile(f"void f() {{\n{code}\n}}".encode()), "a.cpp").statement_at(2))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("if (n != 4 && n != 3) throw e;", "if (n < 3 || n > 5) throw e;", "looser"),
        ("if (n != 4 && n != 3) throw e;", "if (n < 4 || n > 5) throw e;", "different"),
        ("ASSERT(a && b->size() > 0);", "ASSERT(a);", "looser"),
        ("ASSERT(a);", "ASSERT(a && b);", "stricter"),
        ("ASSERT(a == b && n < 8);", "if (a != b || !(n <= 7)) throw e;", "same"),
        ('X_ENFORCE(n > 0, "why");', 'X_RETURN_IF(n <= 0, "why");', "same"),
        ("ASSERT(cast<int>(a.size()) == n);", "ASSERT(count == n);", "same"),
        ("ASSERT(rate < 0.5);", "ASSERT(rate <= 0.5);", "looser"),
        ("ASSERT(a ? b : c && d);", "ASSERT(a ? b : c);", "different"),
    ],
)
def test_tells_which_check_lets_more_through(old, new, expected):
    assert compare(check(old), check(new)) == expected
