"""The manual works as written.

A page's blocks are taken in order, in one empty folder. One with `title="NAME"` is saved under that
name, `sh` and `python` blocks are run, and `text` is for output and for what must not be run.
"""

import re
import shlex
from pathlib import Path

import pytest

import studies

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [README, *DOCS]

BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
EXIT_STATUS = re.compile(r"# exits with (\d+)")


def blocks(page):
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """The file and the anchor of each link within the project."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    return [((page.parent / (file or page.name)).resolve(), at) for file, at in LINK.findall(text)]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run_commands(naga, script):
    """Each must succeed, unless its comment says `# exits with N`."""
    for line in script.replace("\\\n", "").splitlines():
        program, *args = shlex.split(line, comments=True)
        assert program == "naga", f"put this in a text block: {line}"
        stated = EXIT_STATUS.search(line)
        outcome = naga(*args)
        assert outcome.status == (int(stated[1]) if stated else 0), f"{line}\n{outcome.stderr}"


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.name)
def test_examples_work(page, naga, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, title, content in blocks(page):
        if title:
            Path(title).write_text(content, encoding="utf-8")
        elif language == "sh":
            run_commands(naga, content)
        elif language == "python":
            exec(compile(content, page.name, "exec"), names)
        else:
            assert language == "text", f"a model needs a title, and a fragment is text:\n{content}"
        if title and language in ("yaml", "json"):
            assert studies.load(title).model().blocks


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_problem_code_is_explained():
    sources = [
        p for layer in ("engine", "studies", "naga_cli") for p in ROOT.glob(f"{layer}/**/*.py")
    ]
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    manual = prose(ROOT / "docs/problems.md") + prose(ROOT / "docs/nagasim.md")
    assert set(re.findall(r'"([EW]_[A-Z_]+)"', code)) == set(re.findall(r"`([EW]_\w+)`", manual))


def test_readme_lists_every_page():
    assert {page.resolve() for page in DOCS} <= {file for file, _ in links(README)}
