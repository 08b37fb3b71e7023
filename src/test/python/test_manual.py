"""Runs the Python on each page as one program. A text block after a block is what it prints."""

import re
import warnings

import pytest

import overlap
from support import ROOT, file

PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    if "```python" in page.read_text()
]
FILE = re.compile(r"^\$ cat (\S+)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)


def test_the_pages_are_found():
    assert {page.name for page in PAGES} >= {"README.md", "guide.md", "python.md"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(spark, page, capsys):
    text = page.read_text(encoding="utf-8")
    for name, content in FILE.findall(text):
        file(name, content)
    names = {}
    warnings.simplefilter("ignore", overlap.OverlapWarning)
    for code, shown in EXAMPLE.findall(text):
        exec(code, names)
        assert capsys.readouterr().out.split() == shown.split(), code
