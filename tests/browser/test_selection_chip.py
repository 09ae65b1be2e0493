"""The chip that names a selection."""

from playwright.sync_api import expect

from tests.browser.hosts import drag, point_in


def test_large_counts_fit_in_it(notebook):
    root = notebook.show(
        "from sklearn.tree import DecisionTreeRegressor\n"
        "many = np.random.default_rng(0).normal(size=(21_000, 2))\n"
        "tree = DecisionTreeRegressor(max_depth=4).fit(many, many[:, 0])\n"
        "shandy.LimeExplainer(tree, many, overview=True)"
    )
    expect(root).to_contain_text("20,000 of 21,000 rows. Colour", timeout=60_000)
    swarm = root.locator(".shandy-swarms .shandy-surface").first
    zero, top = point_in(swarm.locator(".shandy-zero"), 0.5, 0)
    drag(notebook.page, (zero, top + 17), (zero + 200, top + 23))
    chip = root.locator(".shandy-selection:visible")
    expect(chip).to_contain_text("of 20,000 drawn rows")
    assert chip.evaluate("(chip) => chip.scrollWidth <= chip.clientWidth")
