"""What the LIME card says, and that none of it is cut or covered."""

from playwright.sync_api import expect

from tests.browser.hosts import open_more, settled

PLANE = "lambda t: 3 * t.a - t.b, pd.DataFrame({'a': [0.0, 1, 2, 5], 'b': [0.0, 1, 2, 5]}), 3"


def test_the_sentence_and_the_help_follow_the_neighbourhood(notebook):
    root = notebook.show(f"w = shandy.LimeExplainer({PLANE}); w")
    gist, about = root.locator(".shandy-gist"), root.locator(".shandy-card-lime .shandy-help")
    expect(gist).to_have_text("a = 5 raises the prediction most; b = 5 lowers it most.")
    expect(about).to_contain_text("the bars add up")
    expect(root.get_by_text("Intercept", exact=True)).to_be_hidden()
    open_more(root)
    expect(root.get_by_text("Intercept", exact=True)).to_be_visible()
    notebook.python("w.neighborhood = 'gaussian'")
    expect(gist).to_have_text("A higher a raises the prediction most; a higher b lowers it most.")
    expect(about).to_contain_text("the bars do not add up")


def test_a_tree_lists_only_what_it_tests(notebook):
    root = notebook.show("shandy.LimeExplainer(lambda t: t.a, X, surrogate='tree', tree_depth=1)")
    expect(root.locator(".shandy-bar")).to_have_count(1)


def test_names_that_must_be_shortened_stay_apart_and_keep_their_values(notebook):
    notebook.python(
        "names = [f\"{'account_total_' * 9}{place}_{'over_the_last_' * 6}{days}_days\""
        " for place in ('online', 'offline') for days in (7, 30)]"
        "\nwide = pd.DataFrame([[1, 2, 3, 4], [0, 0, 0, 0]], columns=names)"
    )
    root = notebook.show("shandy.LimeExplainer(lambda t: t.sum(axis=1), wide)")
    labels = root.locator(".shandy-bar-label")
    expect(labels).to_have_count(4)
    wanted = [("offline", "30", 4), ("offline", "7", 3), ("online", "30", 2), ("online", "7", 1)]
    for label, (place, days, value) in zip(labels.all(), wanted, strict=True):
        drawn = "".join(label.locator("tspan").all_text_contents())
        assert "…" in drawn
        assert (place in drawn, days in drawn, drawn.endswith(f"= {value}")) == (True,) * 3
    root.locator(".shandy-bar").first.focus()
    expect(root.locator(".shandy-tooltip:visible")).to_contain_text(notebook.value("names[3]"))


def test_an_error_covers_nothing(notebook):
    root = notebook.show(f"shandy.LimeExplainer({PLANE}, what_if=True)")
    root.get_by_label("a", exact=True).fill("many")
    root.get_by_label("a", exact=True).press("Enter")
    expect(root.get_by_role("alert")).to_be_visible()
    settled(root)
    header, alert, cards = (
        root.locator(f".shandy-{name}").bounding_box() for name in ("header", "error", "band")
    )
    assert header["y"] + header["height"] <= alert["y"] <= cards["y"] - alert["height"]
