"""The rules by which imports choose columns, units and rows, on small invented files."""

import openpyxl
import pytest

from solver import data
from solver.data import formats, rock
from solver.errors import InputError
from solver.tables import read_columns
from tests.data.test_layouts import FILES

SITE = ["ASHA", 30, 40.3, -20, 1, 0.3, 0.4]
HEADER = ["Site", "Lon", "Lat", "Ve (mm/yr)", "Vn (mm/yr)", "Se", "Sn"]
TWO = "site,lon,lat,ve (mm/yr),vn (mm/yr),se,sn,{}\nA,30,40,-20,1,1,1,{}\nB,31,40,-9,1,1,1,{}\n"


@pytest.fixture
def file(tmp_path):
    def write(content, name="table.txt", encoding="utf-8"):
        if isinstance(content, str):
            (tmp_path / name).write_text(content, encoding)
            return tmp_path / name
        book = openpyxl.Workbook()
        for title, rows in content.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize(
    "content",
    [
        "# Columns: site, lon, lat, ve, vn, se, sn\n# in mm/yr\nASHA 30 40.3 -20 1 .3 .4\n",
        "# lat lon vn(mm/yr) ve(mm/yr) sn se\n40.3 30 1 -20 .4 .3 ASHA\n",
        "mm/yr\nSite  Lon  Lat  East vel  North vel  East sig  North sig\nASHA 30 40.3 -20 1 .3 .4",
        "site,lon,lat,ve_mm_yr,vn_mm_yr,se_2sigma,2σN\nASHA,30,40.3,-20,1,.6,.8\n",
        "site,lon,lat,ve (mm/yr),± (95%),vn (mm/yr),± (95%)\nASHA,30,40.3,-20,.588,1,.784\n",
        {
            "About": [["Supplement"]],
            "S1": [
                ["Table S1"],
                ["Site", "Lon (°E)", "Lat (°N)", "Velocity (mm/yr)", None, "2σ (mm/yr)"],
                [None, None, None, "East", "North", "East", "North"],
                ["ASHA", 30, 40.3, -20, 1, 0.6, 0.8],
            ],
        },
    ],
)
def test_headers_as_people_write_them(file, content):
    assert data.read_velocities(file(content)).rows.iloc[0, :7].tolist() == pytest.approx(SITE)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", None])
def test_a_linked_table_may_be_utf16_or_a_workbook(file, encoding):
    content = "x\tσ (2σ)\r\n−1.5\t3\r\n" if encoding else {"A": [["x", "σ (2σ)"], [-1.5, 3]]}
    table = read_columns(file(content, encoding=encoding), ("x", "σ"))
    assert table.to_numpy().tolist() == [[-1.5, 1.5]]


def test_among_several_sheets_the_user_chooses(file):
    path = file({"ITRF": [HEADER, [*SITE[:3], 5, *SITE[4:]]], "Eurasia": [HEADER, SITE]})
    with pytest.raises(data.Question, match="ITRF, Eurasia"):
        data.read_velocities(path)
    found = data.read_velocities(path, sheet="eurasia")
    assert found.rows["east"].tolist() == [-20] and found.choices()[0] == ("Sheet", "Eurasia")
    with pytest.raises(InputError, match="damaged"):
        data.read_velocities(file("lon,lat", "false.xlsx"))


@pytest.mark.parametrize(
    "cells",
    [("use", "no", "yes"), ("tog", 0, 1), ("outlier", "x", ""), ("active", "deleted", "ok")],
)
def test_a_switch_is_honoured(file, cells):
    found = data.read_velocities(file(TWO.format(*cells)))
    assert found.rows["name"].tolist() == ["B"] and "switched off" in found.skipped[2]


def test_a_flag_is_asked_about_and_a_likely_role_is_noted(file):
    path = file(TWO.format("flag", 0, 1))
    with pytest.raises(data.Question, match="what 0 means"):
        data.read_velocities(path)
    for columns, names in (({"use": "flag"}, "B"), ({"exclude": 8}, "A"), ({"use": None}, "AB")):
        assert "".join(data.read_velocities(path, columns=columns).rows["name"]) == names
    (note,) = data.read_velocities(file(TWO.format("cov_en", 0.1, 0.2))).notes
    assert "cov_en" in note and "correlation" in note


def test_a_footnote_on_wider_errors_is_asked_about(file):
    path = file(TWO.format("up", 1, 2) + "Uncertainties are two sigma.\n")
    with pytest.raises(data.Question, match="2-sigma"):
        data.read_velocities(path)
    assert set(data.read_velocities(path, units={"errors": "2σ"}).rows["sigma_east"]) == {0.5}


def test_only_the_block_with_the_data_is_read(file):
    second = "site,lon,lat,de (mm),dn (mm),se,sn\nC,30,41,-200,1,1,1\n"
    found = data.read_velocities(file(TWO.format("up", 1, 2) + second))
    assert len(found.rows) == 2 and found.skipped.to_dict() == {5: "it lies outside the table"}
    velocities, mark, positions = (FILES / "solution.org").read_text().partition(" SUMMARY POS")
    long = " 1. ASHA_GPS X (m) 4.1 0.1 0.1\n" * 500 + mark + positions + velocities
    assert data.read_velocities(file(long)).rows["east"].tolist() == [-20, -17, -14, -11, -8, -5]
    with pytest.raises(InputError, match="does not fit"):
        data.read_velocities(file(mark + positions), format="globk")


def test_pbo_keeps_the_latest_span_wherever_it_stands(file):
    header = "Dot#,Ref_Nlat,Ref_Elong,dN/dt,dE/dt,SNd,SEd,last_epoch\n"
    rows = "A,35,240,0,.02,.002,.002,2017\nA,35,240,0,.03,.001,.001,2004\n"
    found = data.read_velocities(file(header + rows))
    assert found.rows["east"].tolist() == [20] and "disagrees by 10 mm/yr" in found.skipped[3]


@pytest.mark.parametrize(
    ("row", "offered"),
    [
        ("30 40 -20 1 .3 .4 .1 ASHA", ("psvelo",)),
        ("30 40 -20 1 2.5 .3 .4 .7 ASHA", ("strain2d",)),
        ("30 40 -20 1 .3 .4 .1 0 1 ASHA", ("blocks",)),
        ("30 40 -20 1 -2.5 .3 .4", ()),
        ("# site lat lon vn ve\n40 30 1 -20 .4 .3 0", ()),
    ],
)
def test_only_formats_that_fit_are_offered(file, row, offered):
    with pytest.raises(data.Question) as asked:
        data.read_velocities(file(row))
    assert asked.value.answers == offered


def test_names_with_blanks_never_shift_the_numbers(file):
    rows = "site lon lat ve vn se sn\nBig Red Hill 30 40 -20 1 1 1\nB 31 40 -9 1 1 1\n"
    rows += "C 32 40 -8 1 1 1\nSite 2 33 40 -7 1 1 1\n"
    found = data.read_velocities(file("mm/yr\n" + rows))
    assert found.rows["name"].tolist() == ["Big Red Hill", "B", "C"]
    assert "more fields" in found.skipped[6]
    names = ["Site 2 north", "KM 12.5", "29 Palms"]
    path = file("# psvelo\n" + "".join(f"30 40 -20 1 1 1 0 {name}\n" for name in names))
    assert data.read_velocities(path).rows["name"].tolist() == names


@pytest.mark.parametrize(
    "text",
    [
        "top (km),vs,rho\n0,0,1\n0,1.9,0.9\n0,2,2.5\n2,0,0\n2,4,2.5\n",  # absent layers
        "thickness (km),vs,rho\n4,0,1\n2,2,2.5\nhalf-space,4,2.5\n",
        "thickness (km),vs,rho\n2,2,2.5\n99999,4,2.5\n",
        "thickness (km),vs,rho\n-2,2,2.5\n-9,4,2.5\n",
        "z (m),vs,rho\n0,2000,2500\n-2000,2000,2500\n-2000,4000,2500\n",
        "depth(km) vp vs rho qp qs\n0 4 2 2.5\n2 4 2 2.5 Moho\n2 7 4 2.5 9 9\n9 7 4 2.5 9 9\n",
    ],
)
def test_layers_as_people_list_them(file, text):
    bases, rocks = rock.layers(rock.below_datum(data.read_seismic(file(text)), "ground"))
    assert (bases.tolist(), rocks["modulus"].tolist()) == ([2], [10, 40])


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (data.read_seismic, "depth (km),vs,rho\n0-2,2,2\n2-9,3,3\n9,4,3\n", 'line 2.*"0-2"'),
        (data.read_seismic, "H(km) vs rho\n2 2 2\n2 3 3\n18 4 3\n", "thicknesses"),
        (data.read_seismic, "top (km),vp,vs,rho\n0,3,5,2\n", "not less than Vp"),
        (data.read_seismic, "top (km),vs (km/s),rho\n0,3000,2\n", "Is it in m/s"),
        (data.read_seismic, "top (km),mu (GPa)\n0,3e10\n", "Is it in Pa"),
        (data.read_seismic, "top (m),mu (GPa)\n0,30\n32,67\n", "Confirm the unit"),
        (data.read_relief, "x (m),y (m),z (m)\n512000,44,410\n515000,48,920\n", "on a map"),
        (data.read_relief, "x (km),elevation (km)\n0,400\n5,920\n9,2\n", "920 km"),
        (data.read_relief, "x (km);elevation (m)\n0;950\n1;1.250\n2;980\n", "thousands"),
        (data.read_relief, "x (km),elevation (m)\n(5),9\n1,2\n2,3\n", "negative number"),
        (data.read_velocities, "lon,lat,East (m),North (m)\n30,40,5e5,4e6\n", "easting"),
        (data.read_profile, "x (km),u (mm/yr),sigma\n0,-999,1\n", "marks a void"),
        (data.read_profile, "x (km),u (in/yr),sigma (mm/yr)\n0,1,1\n", "not known"),
        (data.read_profile, "x (km),u (mm/yr),sigma\n0,0.02,0.001\n", "Confirm the unit"),
    ],
)
def test_what_could_be_misread_is_refused_or_asked(file, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(file(text))


def test_the_commands_offer_every_format(command):
    for words, known in (
        (["profile"], formats.VELOCITY_FORMATS),
        (["add", "rock"], formats.SEISMIC_FORMATS),
    ):
        assert ",".join(known) in command(*words, "--help")[1]
