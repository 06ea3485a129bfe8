import pandas as pd

from corecast.cli.text_table import print_table


def test_cells_are_aligned_whole_and_never_markup(capsys):
    long = "word " * 60 + "end"
    cells = pd.DataFrame({"n": ["7", "1,000"], "[b]name": ["[red]a[/] :smile:\n\x1b[2J", long]})
    print_table(cells, right=["n"])
    assert capsys.readouterr().out.splitlines() == [
        "    n  [b]name",
        "    7  [red]a[/] :smile:  [2J",
        f"1,000  {long}",
    ]
