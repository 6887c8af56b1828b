import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import samea


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "srcset", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_stands_alone_and_users_text_stays_text(told, tmp_path):
    text = '"><script>翼 & {title}</script>'
    result = told([samea.Outcome(1.25, info={text: text}), ValueError(text)], {text: samea.Choice([text, text * 2])})
    samea.write_report(result, tmp_path / "report.html", title=text)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert [source.partition(",")[0] for source in page.sources] == ["data:image/svg+xml;base64"] * 4
    assert {text, f"ValueError: {text}", f"{text} = {text}", "1.25 (trial 0)"} <= set(page.texts)


def test_a_control_character_in_a_name_leaves_the_pictures_readable(told, tmp_path):
    samea.write_report(told([1, 2], {"\x1b[1mspan": (0, 1)}), tmp_path / "report.html")
    pictures = [base64.b64decode(source.partition(",")[2]) for source in Page(tmp_path / "report.html").sources]
    assert "[1mspan" in "".join(ElementTree.fromstring(pictures[-1]).itertext())


def test_a_run_with_no_trial_has_a_report(told, tmp_path):
    samea.write_report(told([]), tmp_path / "report.html")
    assert any("No trial has succeeded" in text for text in Page(tmp_path / "report.html").texts)


def test_a_calibration_shows_its_fit_and_only_the_digits_that_hold(fitted, tmp_path):
    samea.write_report(fitted(), tmp_path / "report.html")
    texts = Page(tmp_path / "report.html").texts
    assert {"Fit", "Correlations", "Importance", "Slices through the answer"} <= set(texts)
    row = texts.index("height")
    assert texts[row + 1 : row + 3] == [
        f"{fitted().x['height']:.3f}",
        f"{samea.explain(fitted()).stderr['height']:.3f}",
    ]
    assert not any("likely to help" in text for text in texts)


def test_the_best_trials_are_not_one_point_repeated(told, tmp_path):
    points = [0.5, 0.5001, 0.501, 0.6, 0.601, 0.9]
    samea.write_report(told(points, x0=[[x] for x in points]), tmp_path / "report.html")
    table = (tmp_path / "report.html").read_text(encoding="utf-8").partition("Best distinct trials")[2]
    assert re.findall(r"<tr><td>(\d+)<", table) == ["0", "3", "5"]
