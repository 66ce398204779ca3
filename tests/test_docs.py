"""Blocks marked `sh`, `python` and `make` are run, a page at a time. `bash` ones need the reader's own files."""

import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT, SAMPLES
from reference import reference

from facerec.model.storage.shapes import ALWAYS, SOMETIMES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|make)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    if any("deep" in code for _, code in blocks(page)) and not os.environ.get("FACEREC_NETWORKS"):
        pytest.skip("set FACEREC_NETWORKS to a folder with YuNet and SFace")
    os.symlink(SAMPLES, tmp_path / "sample_data")
    environment = os.environ | {"PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}", "MAKEFLAGS": ""}
    for language, code in blocks(page):
        (tmp_path / "example").write_text(code, "utf-8")
        runner = {"sh": ["bash", "-eo", "pipefail"], "python": [sys.executable], "make": ["make", "-f"]}[language]
        done = subprocess.run([*runner, "example"], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "run: make reference"


def test_every_array_of_a_model_is_documented():
    page = (ROOT / "docs/model-format.md").read_text("utf-8")
    assert [name for name in (ALWAYS | SOMETIMES) if f"`{name}`" not in page] == []
