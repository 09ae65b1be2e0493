"""Labels, names and defaults that could tell of a row that a file does not count."""

import numpy as np
import pytest

import shandy
from tests.widgets.helpers import Model, X, file_bytes, request, truth, y
from tests.widgets.shared_files import SharedFile


@pytest.mark.parametrize("surrogate", ["ridge", "tree"])
def test_a_quartiles_edge_is_not_named(tmp_path, surrogate):
    table = X.assign(a=np.random.default_rng(0).permutation(300) * 2 + 101)
    keywords = {"surrogate": "tree"} if surrogate == "tree" else {"width_path": True}
    widget = shandy.LimeExplainer(truth, table, neighborhood="quartile", pinned=1, **keywords)
    edges = [str(edge) for edge in np.quantile(table.a, [0.25, 0.5, 0.75], method="lower")]
    assert any(edge in widget.result.labels["a"] for edge in edges)
    texts = SharedFile(widget, tmp_path).texts()
    assert not any(edge in texts for edge in edges)
    assert f"in the quartile of {table.a.iloc[0]}" in texts


def test_the_default_output_does_not_tell_a_rows_class(tmp_path):
    model = Model()
    row = int(model.predict_proba(X)[:, 2].argmax())
    explorer = shandy.Explorer(model, X, row=row)
    assert SharedFile(explorer, tmp_path).settings["output"] == 2
    assert SharedFile(explorer, tmp_path, columns=["b"]).settings["output"] == 0
    explorer.output = 2
    assert SharedFile(explorer, tmp_path, columns=["b"]).settings["output"] == 1


@pytest.mark.parametrize("kind", [int, bool])
def test_a_rare_dummy_is_not_named(tmp_path, kind):
    table = X.assign(job_astronaut=(np.arange(300) == 7).astype(kind))
    explorer = shandy.Explorer(lambda t: truth(t) + 50 * t.job_astronaut, table, width_path=True)
    explorer.to_html(tmp_path / "others.html")
    explorer.to_html(tmp_path / "own.html", rows=[7])
    assert b"astronaut" not in file_bytes(tmp_path / "others.html")
    assert b"job_astronaut" in file_bytes(tmp_path / "own.html")


def test_the_mean_line_hides_among_five_other_rows(tmp_path):
    explorer = shandy.Explorer(truth, X[:22], y[:22], feature="a")
    assert SharedFile(explorer, tmp_path).one("ice", feature=0)["lines"]["crowd"]["count"] == 5
    with pytest.raises(ValueError, match="2 rows would show each of them"):
        explorer.to_html(tmp_path / "file.html", rows=range(20))


def test_each_click_on_export_gets_the_view_of_that_moment(tmp_path):
    widget, files = (
        shandy.LimeTextExplainer(lambda texts: list(map(len, texts)), ["ant", "bee"]),
        [],
    )
    widget.send = lambda _, buffers: files.append(buffers[0])
    request(widget, {"do.export": "default"}, finish=False)
    request(widget, {"index": 1}, finish=False)
    request(widget, {"do.export": "default"})
    for file, (held, other) in zip(files, [(b"ant", b"bee"), (b"bee", b"ant")], strict=True):
        (tmp_path / "file.html").write_bytes(file)
        data = file_bytes(tmp_path / "file.html")
        assert (b'"%s"' % held in data, b'"%s"' % other in data) == (True, False)
