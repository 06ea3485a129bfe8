"""What becomes of each column and row of a user's table."""

import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from result_files import entries, suite_of
from user_files import runs_of

from corecast.api.inputs import read_names
from corecast.errors import InputError
from corecast.readers.catalogs.fields import memory_generation
from corecast.readers.measurements import runs
from corecast.readers.tabular import columns
from corecast.readers.tabular.sockets import split_sockets

CATALOG = "cpu,cores,threads,base_ghz\nFictium R100,16,32,2.4\nFictium R200,8,16,3"


@pytest.fixture(params=["suite", "rank"])
def either(request, tmp_path, read):
    """A table and its remarks."""

    def read_table(content):
        if request.param == "suite":
            reading = read(content)
            return reading.table, " ".join(reading.remarks)
        (tmp_path / "runs").write_text(content)
        table = runs_of(tmp_path / "runs")
        return table.assign(threads=table.vcpus.fillna(table.threads)), " ".join(
            table.attrs["remarks"]
        )

    return read_table


@pytest.fixture
def build(tmp_path):
    def build_suite(*tables):
        files = entries(tmp_path, {f"{number}.csv": text for number, text in enumerate(tables)})
        return suite_of(files, entries(tmp_path, {"cpus.csv": CATALOG}), reference="R100")[0]

    return build_suite


@pytest.mark.parametrize(
    ("heading", "size"),
    [
        *[(text, "sockets") for text in ("# of sockets", "socket", "num_sockets", "Socket(s)")],
        *[(text, "sockets") for text in ("No. of Sockets", "nsockets", "CPU sockets", "#Sockets")],
        *[(text, "threads") for text in ("vCPU", "vCPU(s)", "num_threads", "Logical CPUs")],
        *[(text, "cores") for text in ("Number of cores", "ncores", "Core(s) per socket")],
    ],
)
def test_spellings_of_sizes(either, heading, size):
    table, remarks = either(f"cpu,{heading},seconds\nR100,2,50\nR200,4,70")
    assert (list(table[size]), list(table.seconds), remarks) == ([2, 4], [50, 70], "")


def test_sizes_in_words_and_as_lscpu_gives_them(either):
    header = "cpu,Socket(s),Core(s) per socket,Thread(s) per core,seconds"
    table, _ = either(f"{header}\nR100,dual,16,2,50\nR200,1P,8,1,70")
    assert table[["sockets", "cores", "threads"]].to_numpy().tolist() == [[2, 32, 64], [1, 8, 8]]
    table, remarks = either("cpu,socket,vcpu,seconds\nR100,SP3,8 vCPUs,50\nR200,1151,4,70")
    assert not (table.sockets > 1).any()
    assert list(table.threads) == [8, 4]
    assert "does not use: socket." in remarks


@pytest.mark.parametrize(
    "name",
    [
        *("2x {}", "2 x {}", "2X {}", "2×{}", "2 * {}", "Dual {}", "dual-socket {}", "2P {}"),
        *("2S {}", "2-socket {}", "{} x2", "{} x 2", "{} ×2", "{} (x2)", "{} (2x)", "{} 2P"),
        *("[Dual CPU] {}", "{} (2 sockets)", "{} (dual)", "{}, 2 CPUs", "{} dual socket"),
    ],
)
def test_sockets_in_a_name(either, name):
    table, _ = either(f"cpu\tseconds\n{name.format('AMD EPYC 7443')}\t50")
    assert (table.cpu[0], table.sockets[0]) == ("AMD EPYC 7443", 2)


@pytest.mark.parametrize(
    "name",
    [
        *("Athlon 64 X2", "AMD Athlon 64 X2 4200+", "Phenom II X4 965", "Athlon 5000 X2", "7950X"),
        *("Dual-Core AMD Opteron 2218", "Dual Core AMD Opteron 275", "Pentium Dual-Core E5300"),
        *("EPYC 7443P", "Ryzen 7 5800X3D", "Xeon X5670", "Core 2 Quad Q6600", "Core i5-4570S"),
        *("Atom x5-Z8350", "Cortex-X2", "Xeon 6 6980P", "Quad-Core Xeon E5462", "Core 2 Quad"),
        *("Pentium Dual E2180", "8 × Intel Core i7-8550U", "Xeon E-2124 CPU @ 3.30GHz × 4"),
    ],
)
def test_names_that_only_look_like_counts(name):
    assert split_sockets(name) == (name, None)


@given(st.integers(1, 8), st.sampled_from(["{0}x {1}", "{1} x{0}", "{1} ({0}P)"]), st.integers(100))
def test_a_count_and_a_name_come_apart_again(count, form, number):
    name = f"Xeon {100 + number % 10**4}X"
    assert split_sockets(form.format(count, name)) == (name, count)


def test_a_count_in_the_name_must_agree_with_its_column(either, read, tmp_path):
    assert list(either("cpu,sockets,seconds\n2x R100,2,5\n4x R200,,7")[0].sockets) == [2, 4]
    with pytest.raises(InputError, match=r"line 2: the name '2x R100' says 2 .*'sockets' says 1"):
        either("cpu,sockets,seconds\n2x R100,1,5")
    with pytest.raises(InputError, match="line 2: names several CPUs"):
        read("cpu,price\n2x R100,900", "catalogs")
    (tmp_path / "list").write_text("# ours\nDual R100\n")
    listed = read_names(tmp_path / "list", "")[0].runs
    assert listed[["cpu", "sockets", "place"]].to_numpy().tolist() == [["R100", 2, "line 2"]]


@pytest.mark.parametrize("heading", ["scenario", "compiler", "size (MB)", "tdp", "n"])
def test_an_unknown_column_is_refused_if_it_tells_rows_apart(either, heading):
    with pytest.raises(InputError, match=r"line 3: would be averaged with line 2") as error:
        either(f"cpu,{heading},seconds\nR100,10,300\nFictium R100,20,30")
    assert repr(heading) in str(error.value)
    table, remarks = either(f"cpu,{heading},seconds\nR100,10,300\nR100,10,310\nR200,20,30")
    assert len(table) == 3
    assert f"does not use: {heading}." in remarks


@pytest.mark.parametrize("heading", ["run", "date", "host", "notes", "stddev", "user", "sys (s)"])
def test_what_differs_between_repeats_is_no_objection(either, heading):
    assert list(either(f"cpu,{heading},seconds\nR100,1,30\nR100,2,31")[0].seconds) == [30, 31]


def test_a_task_is_a_workload(read):
    table = read("cpu,task,seconds\nR100,link,300\nR100,lint,30").table
    assert list(table.workload) == ["link", "lint"]


@pytest.mark.parametrize(
    "name",
    [
        *("Total", "TOTAL:", "Grand total", "Total time", "Sum", "Average", "Geometric mean"),
        *("stddev", "Std. Dev.", "SD", "link stddev", "link_max", "min", "±", "Overall", "95% CI"),
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "cpu,link (s),pack (s),{} (s)\nR100,3,5,8",
        "workload (seconds),R100\nlink,3\npack,5\n{},8",
        "cpu,workload,seconds\nR100,link,3\nR100,pack,5\nR100,{},8",
    ],
)
def test_totals_and_spreads_are_no_workloads_and_are_reported(read, form, name):
    reading = read(form.format(name))
    assert dict(zip(reading.table.workload, reading.table.seconds, strict=True)) == {
        "link": 3,
        "pack": 5,
    }
    assert name in "".join(reading.remarks) or reading.rejected[0].rows == 1


def test_workloads_may_have_a_statistic_in_their_name(read):
    names = ["max flow", "median filter", "Total War", "std sort", "error correction"]
    rows = "".join(f"\nR100,{name},4" for name in names)
    assert list(read(f"cpu,workload,seconds{rows}").table.workload) == names


def test_a_mean_among_runs_is_left_out(either):
    table, _ = either("cpu,run,seconds\nR100,1,4\nR100,2,6\nR100,mean,5\nStd dev,,1.4")
    assert list(table.seconds) == [4, 6]


@pytest.mark.parametrize(
    ("tables", "runs", "mean"),
    [
        (["cpu,seconds\nR100,9\nR100,9\nR100,9\nR100,17"], 4, 11),
        (["cpu,date,seconds\nR100,May,9\nR100,May,9\nR100,May,15"], 3, 11),
        (["cpu,run 1 (s),run 2 (s),run 3 (s)\nR100,9,9,15"], 3, 11),
        (["cpu,seconds\nR100,9\nR100,10", "cpu,seconds\nR100,9\nR100,16"], 4, 11),
        (["cpu,seconds\nR100,9", "cpu,seconds\nR100,9", "cpu,seconds\nR100,15"], 3, 11),
        (["cpu,run,seconds\nR100,1,9\nR100,2,9\nR100,3,15\nR100,3,15"], 3, 11),
        (["cpu,seconds\nR100,9\nR100,9", "cpu,seconds\nR100,9\nR100,9\nR100,15"], 3, 11),
    ],
)
def test_equal_repeats_are_runs_but_copies_are_not(build, tables, runs, mean):
    assert build(*tables)[["submissions", "runtime"]].to_numpy().tolist() == [[runs, mean]]


@pytest.mark.parametrize(
    "tables",
    [
        ["cpu,io (MB/s)\nR100,600", "cpu,IO (GB/s)\nR200,1.2"],
        ["cpu,score\nR100,600", "cpu,score\nR200,1.2k"],
        ["cpu,io (min)\nR100,4", "cpu,workload,score,unit\nR200,io,120000,ms"],
        ["cpu,workload,value,unit\nR100,io,600,MB/s\nR200,io,1.2,GB/s"],
    ],
)
def test_a_suites_files_are_brought_to_one_unit(build, tables):
    assert list(build(*tables).relative_runtime) == pytest.approx([0, -0.5])


@pytest.mark.parametrize("other", ["IOPS", "score", "ms"])
def test_a_suites_files_must_measure_the_same(build, other):
    with pytest.raises(InputError, match=r"io is given as score \(MB/s\) in 0.csv and as .* 1.csv"):
        build("cpu,io (MB/s)\nR100,600", f"cpu,io ({other})\nR200,12")


def priced(code, title="Sheet"):
    book = openpyxl.Workbook()
    for row in (["cpu", "price"], ["R100", 1320]):
        book.active.append(row)
    book.active["B2"].number_format, book.active.title = code, title
    book.save(content := io.BytesIO())
    return content.getvalue()


def _short(value):
    return "xlsx" if isinstance(value, bytes) else None


@pytest.mark.parametrize(
    "content",
    [
        *(f"cpu,price,currency\nR100,1320,{money}" for money in ("JPY", "eur", "€", "Quetzal")),
        *(f"cpu,price\nR100,{cell}" for cell in ("¥1320", "1320 CHF", "C$1320", "₹ 1320", "13 zł")),
        *(f"cpu,{text}\nR100,1320" for text in ("price (¥)", "Price in GBP", "price_sek", "EUR")),
        *(f"cpu,{text}\nR100,1320" for text in ("price (AU$)", "EUR price", "price ₩", "Preis €")),
        *(f"{title}\ncpu,price\nR100,$1320" for title in ("Prices in CAD", "# in euros")),
        "cpu,price\nR100,1320\nAll prices in yen",
        "cpu,price,unit\nR100,1320,EUR",
        "cpu,price_usd,currency\nR100,1320,USD\nR200,99000,JPY",
        "cpu,price\n,EUR\nR100,1320",
        *map(priced, ('0.00 "€"', "[$£-809]#,##0", "[$$-1009]0", "[$CHF] 0", "0\\ \\€", "¥#,##0")),
        priced('_-* #,##0.00\\ [$€-407]_-;\\-* #,##0.00\\ [$€-407]_-;_-* "-"??\\ [$€-407]_-'),
        priced("0", "Prices EUR"),
    ],
    ids=_short,
)
def test_other_money_is_never_taken_for_dollars(read, content):
    with pytest.raises(InputError, match="not in US dollars"):
        read(content, "catalogs")


@pytest.mark.parametrize(
    "content",
    [
        *(f"cpu;price\nR100;{cell}" for cell in ("$1,320", "US$ 1320", "1320 USD", "$1.32k")),
        "cpu,price,currency\nR100,1320,usd\nR200,,EUR",
        "AMD CPUs for CAD work\ncpu,MSRP ($)\nR100,1320",
        "Converted from EUR\ncpu,price_eur,price_usd\nR100,1200,1320",
        *map(priced, ('"$"#,##0.00', "[$$-409]#,##0", "[$USD] 0", "#,##0")),
    ],
    ids=_short,
)
def test_dollars(read, content):
    assert read(content, "catalogs").table.price_usd[0] == pytest.approx(1320)


def test_a_catalogs_units_and_unused_columns(read):
    header = "cpu,# of cores,base,L3,bandwidth (MB/s),TDP,rack"
    reading = read(f"{header}\nR100,8,2400 MHz,32M,51200,0.12 kW,B7", "catalogs")
    names = ["cores", "base_ghz", "l3_mb", "memory_bandwidth_gbs", "tdp_w"]
    assert list(reading.table.loc[0, names]) == pytest.approx([8, 2.4, 32, 51.2, 120])
    assert reading.remarks == ["Columns that corecast does not use: rack."]


def test_memory_generations():
    texts = ["DDR3-1600, DDR4-2133", "LPDDR5X", "8 x 16 GB PC4-2666V-R", "PC3L-12800", "DDR-400"]
    assert list(map(memory_generation, texts)) == [4, 5, 4, 3, 1]


def test_rows_and_measurements_have_a_limit(read, monkeypatch):
    for module in (columns, runs):
        monkeypatch.setattr(module, "LIMIT_ROWS", 3)
    with pytest.raises(InputError, match="limit of 2,000 workloads"):
        read("cpu" + "".join(f",w{at} (s)" for at in range(2001)) + "\nR100,1")
    with pytest.raises(InputError, match="limit of 3 rows"):
        read("cpu,seconds" + "\nR100,1" * 4)
    with pytest.raises(InputError, match="limit of 3 measurements"):
        read("cpu,a (s),b (s)" + "\nR100,1,2" * 2)
