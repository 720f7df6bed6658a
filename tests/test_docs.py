"""The examples run, the links lead somewhere, and the reference is complete."""

import argparse
import importlib
import os
import re

import pytest

import tf1pipe
from tests import processes
from tests.data import ROOT
from tf1pipe.cli import COMMANDS

PAGES = {
    path.name: path for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
}
TEXTS = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}
BLOCKS = {name: re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", text) for name, text in TEXTS.items()}


@pytest.mark.timeout(400)
@pytest.mark.parametrize("page", [name for name in PAGES if BLOCKS[name]])
def test_the_examples_run(cli, python, page):
    cli("sample", "-o", "sample.tfrecords")
    os.symlink(ROOT / "scripts", "scripts")
    environment = {**os.environ, "PATH": os.path.dirname(python) + os.pathsep + os.environ["PATH"]}
    for language, code in BLOCKS[page]:
        processes.run(*(["bash", "-ec"] if language == "sh" else [python, "-c"]), code, env=environment)


def test_the_readme_shows_what_its_pipeline_prints(cli, python):
    cli("sample", "-o", "sample.tfrecords")
    code, shown = re.search(r"(?s)```python\n(.*?)```\n\n```text\n(.*?)```", TEXTS["README.md"]).groups()
    assert processes.run(python, "-c", code).stdout == shown


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", TEXTS[page]):
        target = PAGES[page].parent / (path or page)
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", TEXTS[target.name]) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_is_documented(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"tf1pipe.cli.{command}_command").add_arguments(parser)
    flags = set(re.findall(r"--[a-z-]+", parser.format_usage()))
    assert flags <= set(re.findall(r"--[a-z-]+", "".join(TEXTS.values())))


def test_every_public_name_is_documented():
    assert {*tf1pipe.__all__, *tf1pipe.graph.__all__} <= set(re.findall(r"\w+", TEXTS["library.md"]))


@pytest.mark.parametrize("page", ["architecture.md", "CONTRIBUTING.md"])
def test_the_modules_that_are_named_exist(page):
    modules = [path.as_posix() for folder in ("tf1pipe", "tests") for path in (ROOT / folder).rglob("*.py")]
    for name in set(re.findall(r"`([\w/]+\.py)`", TEXTS[page])) - {"setup.py"}:
        assert any(module.endswith(f"/{name}") for module in modules), name
