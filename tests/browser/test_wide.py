"""A Keras-style model of 2,000 columns, in a real page."""

from playwright.sync_api import expect

from tests.browser.hosts import card

NETWORK = """
class Network:
    def predict(self, batch, verbose=1):
        assert verbose == 0
        return 2 * batch[:, [1500]]

wide = np.random.default_rng(0).normal(size=(60, 2000))
wide[0, 1500] = 3
shandy.LimeExplainer(Network(), wide)
"""


def test_the_one_column_that_counts_is_found(notebook):
    expect(card(notebook.show(NETWORK), "lime")).to_contain_text("column 1500 = 3 raises")
