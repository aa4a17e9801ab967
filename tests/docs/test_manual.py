"""The manual is current, its links lead somewhere, and its examples run."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from gatelearn_store.database.tables import metadata
from scripts.generate_docs import filled
from tests.sameness import sql
from tests.server.running import Server
from tests.servers import clean_environment

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(python|sh|sql|shell-session)\n(.*?)^```", re.DOTALL | re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_generated_blocks_are_current(page):
    assert page.read_text() == filled(page.read_text()), "run make docs"


@each_page
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def run_examples(page, folder, **variables):
    """Each block in order. Python blocks that follow one another share their names."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = clean_environment(PATH=path, **variables)

    def output_of(*command):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
        return done.stdout

    examples, script = EXAMPLE.findall(page.read_text()), ""
    for (language, code), (following, _) in zip(examples, [*examples[1:], ("", "")], strict=True):
        if language == "python":
            script += code
            if following != "python":
                output_of(sys.executable, "-c", script)
        elif language == "sh":
            output_of("sh", "-ec", code)
        elif language == "sql":
            assert sql(variables["GATELEARN_URL"], code)
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
                assert output_of("sh", "-c", command) == shown


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text()) and page.name != "sql.md"],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path):
    for program in ("iverilog", "curl"):
        if f"{program} -" in page.read_text() and not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    with ExitStack() as stack:
        variables = {}
        if page.name == "http.md":
            server = stack.enter_context(Server(f"sqlite:///{tmp_path}/served.db"))
            variables = {"GATELEARN_URL": server.url, "GATELEARN_TOKEN": server.token}
        run_examples(page, tmp_path, **variables)


def test_the_sql_examples_run_on_both_databases(url, tmp_path):
    run_examples(ROOT / "docs/sql.md", tmp_path, GATELEARN_URL=url)


def test_the_documented_columns_exist_and_runs_has_no_others(url):
    sections = re.findall(
        r"^## `(\w+)`\n(.*?)(?=^## )", (ROOT / "docs/sql.md").read_text(), re.DOTALL | re.MULTILINE
    )
    documented = {
        table: re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)))
        for table, text in sections
    }
    for table, columns in documented.items():
        assert sql(url, f"SELECT {', '.join(columns)} FROM {table}") == []
    assert set(documented["runs"]) == set(metadata.tables["runs"].columns.keys())
