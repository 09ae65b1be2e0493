"""A text column's words in the LIME card."""

from playwright.sync_api import expect

from tests.browser.hosts import card, settled

EXPLORER = """
from tests.methods.lime.test_lime_words import additive, messages
w = shandy.Explorer(additive, messages(), feature="size")
w
"""


def test_words_are_weighed_in_one_click_and_the_text_is_edited(notebook, tmp_path):
    root = notebook.show(EXPLORER)
    lime = card(root, "lime")
    lime.get_by_label("Weigh each word").check()
    settled(root)
    assert notebook.value("w.lime.text_features") == ["message"]
    expect(lime.locator(".shandy-passage")).to_have_text("Your free prize is free, after lunch")

    lime.locator(".shandy-word", has_text="prize").hover()
    expect(lime.locator(".shandy-bar.shandy-linked")).to_contain_text("“prize” in message")
    bar = lime.locator(".shandy-bar", has_text="“free”")
    bar.click()
    expect(lime.locator(".shandy-word.shandy-linked")).to_have_text(["free", "free"])
    settled(root)
    assert notebook.value("w.feature") == "message"

    lime.get_by_label("Download the chart").click()
    with notebook.page.expect_download() as download:
        lime.get_by_label("Download as SVG").click()
    download.value.save_as(tmp_path / "words.svg")
    assert ">prize</text>" in (tmp_path / "words.svg").read_text(encoding="utf-8")

    lime.get_by_role("button", name="What if").click()
    editor = card(root, "what-if").locator("textarea")
    editor.fill("<img src=x onerror=alert(1)> lunch")
    editor.press("Enter")
    expect(lime.locator(".shandy-passage")).to_have_text("<img src=x onerror=alert(1)> lunch")
    settled(root)
    assert notebook.value("w.lime.result.prediction") == 3
