import shutil

import numpy as np
import pytest

import cantelli as ct
from cantelli.cli import main
from tests.report.browser import opened

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on the PATH")


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with opened(CHROMIUM, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(params=["two classes", "26 classes", "table"])
def page(request, hostile, names, tmp_path):
    path = tmp_path / "report.html"
    if request.param == "26 classes":
        labels = [*names, *map(str, range(23))]
        ct.write_moments(
            ct.ClassMoments(9 * np.arange(26), [1] * 26, labels=labels), tmp_path / "m"
        )
        assert (
            main(["bound", str(tmp_path / "m"), "--time-limit", "0.05", "--html", str(path)]) == 0
        )
    else:
        (hostile if request.param == "two classes" else hostile.rank_features()).to_html(path)
    return path


def test_the_page_stands_alone_and_fits_a_phone(tab, page, names):
    for width in (320, 1200):
        tab.open(page, width)
        asked = [each["request"]["url"] for each in tab.seen("Network.requestWillBeSent")]
        assert [url for url in asked if not url.startswith("data:")] == [page.as_uri()]
        assert not tab.seen("Log.entryAdded")  # a request that the page's policy blocks is logged
        assert tab.value("(e => e.scrollWidth - e.clientWidth)(document.documentElement)") == 0
        assert tab.value("document.images.length") >= 2
        assert tab.value("[...document.images].every(each => each.naturalWidth > 0)")
    assert tab.value("document.scripts.length") == 0
    shown = tab.value("document.body.innerText")
    assert names[0] in shown and "_$x_$ [red] 悪性🙂\\x1b[2J" in shown
