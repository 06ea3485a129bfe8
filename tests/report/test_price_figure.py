"""What `rank --plot` draws, for synthetic candidates."""

import pandas as pd
import planted
import pytest

from corecast import api
from corecast.report import price_figure

SECONDS = (400 / planted.instance_speed(0.8)).rename("seconds")
RUNS = SECONDS[["ant.2x", "bee.8x", "cat.4x", "dog.16x"]].reset_index()


@pytest.mark.parametrize(
    ("question", "column"),
    [
        ({"within": 90}, "price_usd_per_hour"),
        ({"demand": 900, "years": 2}, "monthly_usd"),
        ({"current": "ant.2x=80"}, "monthly_usd"),
    ],
)
def test_the_star_is_the_answer_at_the_cost_that_decided(
    advisor, tmp_path, monkeypatch, question, column
):
    figure = price_figure.new_figure(9, 5)
    monkeypatch.setattr(price_figure, "new_figure", lambda *_: figure)
    first = api.rank(RUNS, plot=tmp_path / "price.png", results=advisor, **question).iloc[0]
    marks = {line.get_label().split(":")[0]: line.get_xydata() for line in figure.axes[0].lines}
    assert marks["recommended"].tolist() == [[first[column], first["estimate"]]]
    assert ("today" in marks, "deadline" in marks) == ("current" in question, "within" in question)


def test_prices_to_buy_and_to_rent_share_no_axis(advisor, tmp_path):
    listed = pd.DataFrame({"cpu": ["Synthetica Q1010", "ant.4x"]})
    with pytest.raises(api.InputError, match="Add --years"):
        api.rank(RUNS, candidates=listed, plot=tmp_path / "price.png", results=advisor)
