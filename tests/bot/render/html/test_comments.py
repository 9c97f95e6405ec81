"""A comment shown on a page keeps its shape, and can neither run nor load anything."""

import pytest
from bs4 import BeautifulSoup

from bot.render.html import markdown_to_html


def test_collapsed_sections_code_and_links_survive():
    text = "<details><summary>How</summary>\n\n- `a < b` in [#1](https://example.org/1)\n\n</details>"
    page = BeautifulSoup(markdown_to_html(text), "html.parser")
    assert page.select_one("details summary").text == "How"
    assert page.select_one("details li code").text == "a < b"
    assert page.a["href"] == "https://example.org/1"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)> ![x](https://example.org/x.png)",
        '<a href="javascript:alert(1)">x</a> [x](javascript:alert(1))',
        '<details open ontoggle="alert(1)" style="position:fixed">x</details>',
        "</div></main><form action=/logout><button>x",
    ],
)
def test_nothing_runs_loads_or_leaves_its_box(text):
    html = markdown_to_html(text)
    tags = BeautifulSoup(html, "html.parser").find_all()
    assert {tag.name for tag in tags} <= {"p", "a", "details"}
    assert {name for tag in tags for name in tag.attrs} <= {"rel", "href"} and 'href="javascript' not in html
    assert "</div>" not in html


def test_images_and_bare_addresses_become_links():
    text = '![log](https://example.org/a.png) <img width="9" src="https://example.org/b.png"> (https://example.org/c).'
    links = BeautifulSoup(markdown_to_html(text), "html.parser").find_all("a")
    assert [(link.text, link["href"]) for link in links] == [
        ("[image: log]", "https://example.org/a.png"),
        ("[image]", "https://example.org/b.png"),
        ("https://example.org/c", "https://example.org/c"),
    ]
