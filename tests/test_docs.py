"""The manual's examples run, and its lists are whole."""

import re
import subprocess
import sys
from operator import attrgetter

import pytest
import typer
from support import ROOT, write

from agentbrain.base.settings import RULES, Settings, load_settings
from agentbrain.cli.app import app_for
from agentbrain.mcp.tools import TOOLS


def page(name):
    return (ROOT / name).read_text("utf-8")


def block(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


@pytest.mark.model
def test_the_readme_leads_to_the_warning_that_it_shows(shop):
    commands, expected = block("README.md", "console").replace("$ ", "").split("WARNING")

    output = subprocess.run(["sh", "-ec", commands], cwd=shop, capture_output=True, text=True, check=True).stdout

    def timeless(text):
        return re.sub(r"dec_\S+ \[[\d-]+", "", text)

    assert timeless(output).endswith(timeless(f"WARNING{expected}"))


def test_the_python_example_runs(shop):
    assert subprocess.run([sys.executable, "-c", block("docs/commands.md", "python")], cwd=shop).returncode == 0


def test_every_documented_method_exists(brain):
    rows = re.findall(r"^\| `brain\.?([\w.]*)` \| (.*) \|$", page("docs/commands.md"), re.MULTILINE)
    assert len(rows) == 34
    for part, methods in rows:
        owner = attrgetter(part)(brain) if part else brain
        assert all(callable(getattr(owner, name)) for name in re.findall(r"`(\w+)`", methods.partition("(")[0]))


def test_every_command_has_help_and_is_in_the_manual():
    for name, command in typer.main.get_command(app_for()).commands.items():
        assert command.help and all(parameter.help for parameter in command.params), name
        assert command.hidden or f"`{name}" in page("docs/commands.md"), name


def test_every_tool_is_in_the_manual_with_its_arguments():
    for tool in TOOLS:
        cells = re.search(rf"^\| `{tool.name}` \|(.*?)\|(.*?)\|", page("docs/tools.md"), re.MULTILINE)
        assert cells[1].strip() == tool.group + (", core" if tool.core else "")
        assert set(re.findall(r"`(\w+)`", cells[2])) == set(tool.describe().input_schema["properties"])


def test_every_setting_is_in_the_manual_with_its_default_and_the_example_is_valid(machine):
    for name in RULES:
        default = getattr(Settings(), name) or "none"
        assert re.search(rf"^\| `{name}` \| `?{default}`? \|", page("docs/settings.md"), re.MULTILINE), name
    write(machine.brain_dir / "config.json", block("docs/settings.md", "json"))
    assert load_settings(str(machine.brain_dir)).problems == []


def test_every_link_between_pages_resolves():
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
            target = (path.parent / (file or path.name)).read_bytes()
            headings = re.findall(r"^#+ (.*)", target.decode() if anchor else "", re.MULTILINE)
            anchors = [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
            assert not anchor or anchor in anchors, (path.name, file, anchor)
