"""Reading ICE and ALE as multipliers, and choosing their base."""

import pytest
from playwright.sync_api import expect

from tests.browser.hosts import card, settled


def test_a_base_is_chosen_in_either_card(notebook):
    root = notebook.show(
        "from tests.methods.test_multipliers import GLM, X as policies\n"
        "explorer = shandy.Explorer(GLM, policies, feature='region', n_samples=256)\n"
        "explorer"
    )
    ice, ale = card(root, "ice"), card(root, "ale")
    expect(ale.get_by_label("Multipliers")).to_be_hidden()
    notebook.python("explorer.response_method = 'decision_function'")
    ale.get_by_label("Multipliers").check()
    expect(ice).to_contain_text("against A")
    ice.locator("select[aria-label=Base]").select_option("C")
    expect(ale).to_contain_text("against C")
    notebook.python("explorer.feature = 'age'")
    field = ale.locator("input[aria-label=Base]")
    expect(field).to_have_value(notebook.value("str(policies.age.mode()[0])"))
    field.fill("40")
    field.press("Enter")
    expect(ice).to_contain_text("against 40")
    settled(root)
    assert notebook.value("explorer.base") == {"region": "C", "age": 40}
    slope = notebook.value("float(GLM[-1].coef_[-1])")
    found = notebook.value(
        "float(np.interp(41, explorer.ale.result.grid, explorer.ale.result.values))"
    )
    assert found == pytest.approx(slope)
