"""The samples are made up, in the layouts of the published files."""

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from solver.data import Question, Swath, project, read_profile, read_velocities, write_observations
from solver.errors import InputError

# name, lon, lat, east, north, sigma east, sigma north (mm/yr), correlation
SITES = [
    ("0012", -120.5, 35.0, -28.0, 33.0, 0.4, 0.5, 0.1),
    ("BBBB", -119.5, 35.5, -12.0, 11.0, 0.2, 0.3, -0.2),
    ("CCCC", -119.0, 35.9, -9.0, 7.5, 0.6, 0.7, 0.0),
]
PBO_HEADER = (
    "Dot# Name Ref_epoch Ref_jday Ref_X Ref_Y Ref_Z Ref_Nlat Ref_Elong Ref_Up... dX/dt dY/dt dZ/dt "
    "SXd SYd SZd Rxy Rxz Rzy dN/dt dE/dt dU/dt SNd SEd SUd Rne Rnu Reu first_epoch last_epoch"
)


def lines(form, sites=SITES):
    return "".join(form(*site) + "\n" for site in sites)


def pbo(name, lon, lat, e, n, se, sn, r):
    speeds = f"{n / 1e3} {e / 1e3} 0.001 {sn / 1e3} {se / 1e3} 0.001 {r}"
    place = f"1 2 3 {lat} {lon + 360} 900"
    return f" {name} Some_Hill 2017 58086.5 {place} {'0.1 ' * 9}{speeds} 0 0 2001 2017"


def psvelo(name, *numbers):
    return " ".join(map(str, (*numbers, name)))


def globk(name, lon, lat, e, n, se, sn, r):
    return f"{lon + 360}\t{lat}\t{e}\t{n}\t9.9\t9.9\t{se}\t{sn}\t{r}\t0\t0\t3\t{name}_GPS"


def midas(name, lon, lat, e, n, se, sn, r):
    speeds = f"{e / 1e3} {n / 1e3} 0.001 {se / 1e3} {sn / 1e3} 0.001"
    return f"{name} MIDAS5 2008 2018 10.5 31 29 51 {speeds} {'1.5 ' * 9}1 {lat} {lon - 360} 104.8"


def named(name, lon, lat, e, n, se, sn, r):
    return f"{lat};{lon};{n};{e};{sn};{se};{r}".replace(".", ",") + f";{name}"


PROSE = "Velocities of the network\nRef_Nlat  Reference North latitude WGS-84, decimal degrees\n"
NAMED = "Latitude;Longitude;Vn (mm/a);Ve (mm/a);Sig N;Sig E;Corr;Station\n"
FILES = {
    "pbo": f"{PROSE}*{PBO_HEADER}\n{lines(pbo)}",
    "cgm": f"# {PROSE.splitlines()[1]}\n#"
    + "\n".join(",".join(line.split()) for line in (PBO_HEADER, *lines(pbo).splitlines())),
    "psvelo": "# for gmt psvelo -Se\n" + lines(psvelo),
    "globk": "*  Long.  Lat.  E & N Rate  E & N Adj.  E & N +-  RHO  H Rate  H adj.  +-  SITE\n"
    + lines(globk),
    "midas": lines(midas),
    "named": "\ufeffCampaign of 2020\n\n" + NAMED + lines(named),
    "commented": "# Velocities in mm/yr\n# lon lat ve vn se sn corr site\n" + lines(psvelo),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "sites.txt").write_text(text, encoding="utf-8")
        return read_velocities(tmp_path / "sites.txt", **options)

    return read


@pytest.mark.parametrize("layout", FILES)
def test_every_layout_gives_the_same_sites(read, layout):
    found = read(FILES[layout])
    assert [name[:4] for name in found.rows["name"]] == [site[0] for site in SITES]
    expected = np.array([site[1:] for site in SITES])
    expected[:, -1] *= layout != "midas"  # which has no correlation
    np.testing.assert_allclose(found.rows.iloc[:, 1:], expected, atol=1e-9)
    assert found.unit == "mm/yr" and found.skipped.empty


@pytest.mark.parametrize(
    ("text", "option", "answer"),
    [
        (lines(psvelo), "format", {"format": "psvelo"}),
        (
            "lon lat ve vn se sn corr site\n" + lines(psvelo),
            "units",
            {"units": {"velocity": "mm/a"}},
        ),
        (
            "# mm/yr\nlon lat v1 v2 se sn corr site\n" + lines(psvelo),
            "columns",
            {"columns": {"east": "V1", "north": 4}},
        ),
        ("# mm/yr\nlon lat ve vn a b c site\n" + lines(psvelo), "sigma", {"sigma": 1.0}),
        (
            "# m/yr\nlon lat ve vn se sn corr site\n" + lines(psvelo),
            "units",
            {"units": {"velocity": "mm/yr"}},
        ),
    ],
)
def test_what_a_file_does_not_settle_is_asked(read, text, option, answer):
    with pytest.raises(Question) as asked:
        read(text)
    assert asked.value.option == option
    assert read(text, **answer).rows["east"].tolist() == [-28, -12, -9]


def test_geocsv_gives_its_units_in_a_line_of_their_own(read):
    head = "# field_unit: UTF-8, degrees, degrees, meters/year, meters/year\n"
    text = head + "Four Character Station ID, Ref N Latitude, Ref E Longitude, Vel N, Vel E\n"
    site = read(text + "1110,33.1,244.1,0.007,-0.025\n", sigma=2).rows.iloc[0]
    assert site.tolist() == pytest.approx(["1110", -115.9, 33.1, -25, 7, 2, 2, 0])


def test_a_repeated_site_counts_once_and_a_namesake_far_away_stays(read):
    later = ("bbbb", -119.5, 35.5, -12.5, *SITES[1][4:])
    found = read(
        FILES["pbo"]
        + lines(pbo, [later, ("CCCC", 33.4, 28.6, *SITES[2][3:])]).replace("393.4", "33.4")
    )
    assert found.rows["name"].tolist() == ["0012", "CCCC", "bbbb", "CCCC (2)"]
    assert found.rows["east"].iloc[2] == -12.5
    assert found.skipped.to_dict() == {
        5: "it disagrees by 0.5 mm/yr with line 7, which is kept for this site"
    }


def test_a_bad_field_costs_only_its_row_or_its_correlation(read):
    rows = ["35;-119;NaN;1;1;1;0;D", "35;-118;1;1;0;1;0;E", "35;-117;1;1;1;1;-0,0-0,04;F"]
    found = read(NAMED + lines(named) + "\n".join(rows))
    assert found.rows["name"].tolist() == ["0012", "BBBB", "CCCC", "F"]
    assert found.skipped.to_dict() == {5: "Vn (mm/a) has no value", 6: "a sigma is not positive"}
    assert found.rows["correlation"][7] == 0 and "lines 7" in found.notes[0]


def test_a_row_that_lost_a_field_is_not_read_into_the_wrong_columns(read):
    found = read(FILES["pbo"].replace(" 1 2 3 35.5", " 1 2-3 35.5"))
    assert list(found.skipped.index) == [5] and "fewer fields" in found.skipped[5]


@pytest.mark.parametrize(("lon", "lat", "strike"), [(-119.8, 35.3, 319), (179.9, -62, 40)])
def test_right_lateral_motion_rises_with_x_anywhere_on_earth(read, lon, lat, strike):
    x = np.array([-90.0, -20, 30, 80])
    lons, lats, back = Geod(ellps="WGS84").fwd([lon] * 4, [lat] * 4, [strike + 90] * 4, x * 1e3)
    along = np.radians(np.array(back) + 90)  # the strike, as it is at each site
    speed = -10 * np.sign(x)  # the right side comes toward one who looks along the strike
    table = pd.DataFrame({"lon": lons, "lat": lats, "ve": speed * np.sin(along)})
    table = table.assign(vn=speed * np.cos(along), se=1.0, sn=2.0, corr=0.5)
    sites = read(table.to_csv(index=False), units={"velocity": "mm/yr"})
    profile = project(sites, Swath(lon, lat, strike, 1, 100))
    np.testing.assert_allclose(profile["x"], x, atol=1e-6)
    np.testing.assert_allclose(profile["u"], [-10, -10, 10, 10], atol=1e-6)
    np.testing.assert_allclose(profile["normal"], 0, atol=1e-6)
    toward = np.stack([np.sin(along), np.cos(along)], axis=1)
    variance = np.einsum("ij,jk,ik->i", toward, [[1, 1], [1, 4]], toward)
    np.testing.assert_allclose(profile["sigma"] ** 2, variance)
    assert len(project(sites, Swath(lon, lat, strike, 1, 50))) == 2


def test_an_empty_swath_names_the_nearest_site(read):
    with pytest.raises(InputError, match=r"none of the 3 sites.*CCCC, \d+ km away"):
        project(read(FILES["pbo"]), Swath(-115, 38, 0, 10, 10))
    with pytest.raises(InputError, match="longitude comes first"):
        Swath(35, -119, 0, 10, 10)


def test_the_profile_command_says_how_to_answer_and_spares_its_input(command, tmp_path):
    source, out = tmp_path / "bare.txt", tmp_path / "profile.csv"
    source.write_text(lines(psvelo).replace("BBBB", "=1+1"))
    swath = [
        "--origin",
        "-119.8",
        "35.3",
        "--strike",
        "319",
        "--half-width",
        "50",
        "--half-length",
        "120",
    ]
    status, _, message = command("profile", source, *swath, "--out", out)
    assert status == 2 and "--format" in message and not out.exists()
    assert command("profile", source, *swath, "--format", "psvelo", "--out", source)[0] == 2
    assert command("profile", source, *swath, "--format", "psvelo", "--out", out)[0] == 0
    table = pd.read_csv(out)
    assert list(table) == ["name", "x", "u", "sigma"] and table["u"].is_monotonic_increasing
    assert table["name"].tolist() == ["0012", "'=1+1", "CCCC"]


SWATH = ("--origin", -119.8, 35.3, "--strike", 319, "--half-width", 50, "--half-length", 120)


@pytest.mark.parametrize("layout", ["pbo", "cgm", "midas"])
def test_each_layout_gives_its_vertical_rates(read, layout):
    rows = read(FILES[layout], component="up").rows
    assert list(rows) == ["name", "lon", "lat", "up", "sigma_up"]
    np.testing.assert_allclose(rows[["up", "sigma_up"]], np.ones((3, 2)))


@pytest.mark.parametrize("sigma", [None, 2.0])
def test_a_vertical_that_was_not_measured_is_not_a_rate_of_zero(read, sigma):
    verticals = ["0 0 3", "0 0 0", "0 0 0.5", "4.5 0 3", "-1 0 1", "2 0 1"]
    text = "".join(f"85.{i} 28 9 35 0 0 1 1 0 {up} AAA{i}_GPS\n" for i, up in enumerate(verticals))
    found = read(text, component="up", sigma=sigma)
    assert found.rows["up"].tolist() == [0, 4.5, -1, 2] and len(read(text).rows) == 6
    with pytest.raises(InputError, match="no vertical motion"):
        read(FILES["globk"], component="up", sigma=sigma)


def test_the_components_are_written_with_their_looks(command, tmp_path):
    source, out = tmp_path / "sites.vel", tmp_path / "profile.csv"
    source.write_text(FILES["pbo"])
    tables = {}
    for name in ("along", "across", "up"):
        assert command("profile", source, *SWATH, "--component", name, "--out", out)[0] == 0
        tables[name] = pd.read_csv(out)
    assert list(tables["up"]) == ["name", "x", "u", "sigma", "look_x", "look_y", "look_z"]
    assert tables["up"].iloc[0, 2:].tolist() == [1, 1, 0, 1, 0]
    assert tables["across"].iloc[0, 4:].tolist() == [1, 0, 0]
    east, north = np.array([site[3:5] for site in SITES]).T
    toward = np.radians(319 + 90)
    np.testing.assert_allclose(
        tables["across"]["u"], east * np.sin(toward) + north * np.cos(toward), atol=0.35
    )
    speeds = np.hypot(tables["across"]["u"], tables["along"]["u"])
    np.testing.assert_allclose(speeds, np.hypot(east, north))


@pytest.mark.parametrize("heading", ["Uplift rate (mm/yr)", "vz (mm/yr)", "rate (mm/yr)"])
def test_a_levelling_table_is_read_as_vertical(command, tmp_path, heading):
    source, out = tmp_path / "line.csv", tmp_path / "profile.csv"
    source.write_text(f"Benchmark,lon,lat,height,{heading},error\nA1,-119.7,35.3,812,-2.5,0.4\n")
    status, _, message = command("profile", source, *SWATH, "--out", out)
    assert status == 2 and ("--component up" in message or heading.startswith("rate"))
    assert command("profile", source, *SWATH, "--component", "up", "--out", out)[0] == 0
    assert pd.read_csv(out).iloc[0, 2:].tolist() == [-2.5, 0.4, 0, 1, 0]


def test_a_ready_made_profile_keeps_its_looks_or_takes_a_component(tmp_path):
    (path := tmp_path / "line.csv").write_text("distance (km),uplift (mm/yr),sigma\n5,2,1\n")
    with pytest.raises(Question, match="vertical"):
        read_profile(path)
    assert read_profile(path, component="up").rows["look_y"].tolist() == [1]
    path.write_text("x (km),u (mm/yr),sigma,look_x,look_y,look_z\n5,2,1,0.6,0.8,0\n5,2,1,0,1,0\n")
    write_observations(read_profile(path).rows, "mm/yr", path)
    assert pd.read_csv(path)["look_x"].tolist() == [0.6, 0]
