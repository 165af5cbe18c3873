import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def test_the_python_examples_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    for example in re.findall(
        r"```python\n(.*?)```", Path("docs/python.md").read_text("utf-8"), re.S
    ):
        exec(example, names)
    assert names["graded"].shape == names["photo"].shape
    assert names["brighter"].mean() > names["photo"].mean() / 2
    assert (names["pixels"].max(-1) - names["pixels"].min(-1)).max() <= 1  # Silver is grey.


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
