import numpy as np
import pytest

from solver.errors import InputError
from solver.tables import read_columns
from solver.tables.headings import Heading

CLEAN = "x,y,modulus\n-1.5,0,30\n2.25,-4,1250.5\n"


def read(tmp_path, text, required=("x", "y", "modulus"), *optional, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    return read_columns(path, required, optional, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").upper(),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", "   ").replace(".", ","),
        CLEAN.replace(",", ", ").replace("-", "−"),
        CLEAN.replace("\n", ",\n") + ",,,\n\n",
        CLEAN.replace("\n", "\n  \n"),
        "Modulus of the crust, version 2\nOrigin,-119.8,35.2\n\n" + CLEAN,
        "# x, y and modulus\n" + CLEAN.replace("30\n", "30 # granite\n# 9,9,9\n"),
        "# " + CLEAN.replace(",", " "),
        "x (km) y (km) modulus [GPa]\n  -1.5 0 30\n 2.25\t-4  1.2505D3\n",
        "x,y,modulus\nkm,km,GPa\n-1.5,0,30\n2.25,-4,1250.5",
        'Note,Modulus_GPa,Y,X\n"a, b",30,0,"-1,5"\nsite 2,"1250,5",-4,"2,25"\n',
        "name\tx\ty\tmodulus\nSite 1\t-1.5\t0\t30\nSite 2\t2.25\t-4\t1250.5\n",
    ],
)
def test_a_table_gives_the_same_numbers_however_it_is_saved(tmp_path, text):
    assert read(tmp_path, text).to_numpy().tolist() == [[-1.5, 0, 30], [2.25, -4, 1250.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\nx,y,modulus\n1,2,3\n\n4,five,6\n", 'line 6: y is "five"'),
        ("x,y,modulus\n#DIV/0!,2,3\n4,5,6\n", 'line 2: x is "#DIV/0!"'),
        ("x,y,modulus\n1,2,\n4,5,6\n", "line 2: modulus has no value"),
        ("x,y,modulus\n1,2,inf\n", "line 2: modulus"),
        ("x,y,modulus\n1,5,2,5,3,5\n", "line 2: it has more fields.*decimal commas"),
        ("x\ty\tmodulus\n1\t2\t1,250\n", "line 2.*thousands"),
        ("x;y;modulus\n1,5;2,5;1.250\n", "line 2.*thousands"),
        ("name,x,y,modulus\n*A,1,2,3\nTotal,1,2,3\n", "line 3: it is a total"),
        ("name,x,y,modulus\n*A,1,b,3\nB,1,2,3\n", "line 2: y"),
        ("x,y,mu\n1,2,3\n", 'no column "modulus". The header has: x, y, mu'),
        ("x,y,X,modulus\n1,2,3,4\n", "2 columns are named x"),
        ("1,2,3\n4,5,6\n", "no header"),
        ("x,y,modulus\n", "no rows"),
        ("", "no rows"),
        ('x,y,modulus\n1,2,3\n"4,5,6\n', "quotation mark"),
        ("x\0,\0y\0", "UTF-8"),
    ],
)
def test_a_bad_table_names_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_an_optional_column_may_be_absent_or_blank(tmp_path):
    assert list(read(tmp_path, "X\n1,5\n\n2\n", ("x",), "y")["x"].items()) == [(2, 1.5), (4, 2)]
    for text in ("x,y\n1,\n2,-3\n4\n", "x y\n1\n2 -3\n4\n", "x;y\n1;NaN\n2;-3\n4; \n"):
        np.testing.assert_array_equal(read(tmp_path, text, ("x",), "y")["y"], [np.nan, -3, np.nan])
    with pytest.raises(InputError, match="line 3"):
        read(tmp_path, "x,y\n1,\n2,deep\n", ("x",), "y")


def test_a_stated_unit_is_converted_or_refused(tmp_path):
    text = "name,x_m,u (cm/yr)\n007,1500,2\n"
    table = read(tmp_path, text, ("x", "u"), labels=("name",), units={"x": "km", "u": "mm/yr"})
    assert table.iloc[0].tolist() == [1.5, 20, "007"]
    with pytest.raises(InputError, match="is in cm/yr, and the model needs m"):
        read(tmp_path, text, ("x", "u"), units={"u": "m"})


@pytest.mark.parametrize(
    ("text", "key", "unit"),
    [
        ("Ve (mm/a)", "ve", "mm/yr"),
        ("ve_mm_per_yr", "ve", "mm/yr"),
        ("vs_km_s", "vs", "km/s"),
        ("Rho [g/cm³]", "rho", "g/cm3"),
        ("Elevation in metres", "elevation", "m"),
        ("dN/dt", "dndt", None),
        ("sigma", "sigma", None),
    ],
)
def test_headings(text, key, unit):
    assert Heading.of(text) == Heading(text, key, unit)


@pytest.mark.parametrize(
    ("heading", "wanted", "value"),
    [
        ("kPa", "GPa", 1e-6),
        ("N/m²", "GPa", 1e-9),
        ("kbar", "GPa", 0.1),
        ("miles", "km", 1.609344),
        ("m above sea level", "km", 1e-3),
        ("1σ; m/yr", "mm/yr", 1e3),
    ],
)
def test_a_less_usual_unit_or_one_among_words_is_converted(tmp_path, heading, wanted, value):
    table = read(tmp_path, f"x,y ({heading})\n0,1\n", ("y",), units={"y": wanted})
    assert table["y"].tolist() == pytest.approx([value])


def test_an_unknown_unit_is_refused_and_a_remark_is_not(tmp_path):
    with pytest.raises(InputError, match=r"10\^10 Pa.*not known"):
        read(tmp_path, "x,y,modulus (10^10 Pa)\n0,0,3\n", units={"modulus": "GPa"})
    assert len(read(tmp_path, "x,y,modulus (mean)\n0,0,3\n", units={"modulus": "GPa"})) == 1


@pytest.mark.parametrize("text", ["x,y\n1.5\n2\n", "x, y\n1.5\n2\n", "x;y\n1,5\n2\n"])
def test_every_row_may_leave_out_an_optional_last_cell(tmp_path, text):
    table = read(tmp_path, text, ("x",), "y")
    assert table["x"].tolist() == [1.5, 2]
    assert table["y"].isna().all()
