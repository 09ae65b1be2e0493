"""A view has the same name on both sides of the wire."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def names(folder, pattern):
    return {each.relative_to(folder).with_suffix("") for each in folder.rglob(pattern)}


def test_each_panel_in_the_browser_has_its_namesake_in_python():
    browser = names(ROOT / "js/panels", "*.ts")
    assert browser
    assert browser - names(ROOT / "src/shandy/widgets/panels", "*.py") == set()
