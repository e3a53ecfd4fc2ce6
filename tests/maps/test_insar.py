import http.server
import threading

import numpy as np
import pandas as pd
import pytest
import rasterio
from affine import Affine

from solver import maps
from solver.budget import Cancelled
from solver.errors import InputError, Question
from tests.maps import made_up
from tests.maps.made_up import ASCENDING, DEGREES, OPTIONS, SHAPE, SWATH, UTM, geotiff

LOOK = ["look_x", "look_y", "look_z"]
ANSWERS = {"positive": "toward", "units": {"velocity": "mm/yr"}, "heading": -12, "incidence": 38}


def bins(path, swath=SWATH, **keys):
    return maps.project(maps.insar(path, **keys), swath).rows


def assert_oblique(rows, error=0.06):
    expected = (rows[LOOK].to_numpy().T * made_up.oblique(rows["x"].to_numpy())).sum(axis=0)
    np.testing.assert_allclose(rows["u"], expected, atol=error)
    assert len(rows) == 40 and (rows["look_y"] > 0.7).all()


@pytest.fixture
def velocity():
    return made_up.line_of_sight(DEGREES, ASCENDING, made_up.oblique)


@pytest.mark.parametrize("grid", [UTM, DEGREES], ids=["utm", "degrees"])
@pytest.mark.parametrize("maker", [made_up.licsbas, made_up.mintpy])
def test_a_makers_files_give_the_motion_along_the_look(tmp_path, maker, grid):
    rows = bins(maker(tmp_path, grid))
    assert_oblique(rows)
    np.testing.assert_allclose(rows["sigma"], 0.5, atol=0.01)


def test_the_command_writes_the_bins_and_says_what_it_assumed(command, tmp_path):
    source, out = made_up.licsbas(tmp_path, UTM, prefix="064A."), tmp_path / "bins.csv"
    made_up.licsbas(tmp_path, UTM, made_up.DESCENDING, prefix="071D.")
    status, said, _ = command("profile", source, *OPTIONS, "--out", out)
    assert status == 0 and "toward the satellite, as in LiCSBAS" in said and "064A.E.geo" in said
    assert list(table := pd.read_csv(out)) == ["x", "u", "sigma", *LOOK]
    assert_oblique(table)
    assert command("profile", source, *OPTIONS, "--mask", "none", "--out", out)[0] == 0
    assert pd.read_csv(out)["u"].max() > 30
    assert command("profile", source, *OPTIONS, "--out", tmp_path / "064A.mask.geo.tif")[0] == 2


def test_what_a_grid_does_not_settle_is_asked_in_turn(command, tmp_path, velocity):
    source, options = made_up.gmt(tmp_path / "los.grd", -velocity / 10, east=360), []
    for hint, answer in (
        ("--unit velocity=", ["--unit", "velocity=cm/yr"]),
        ("--heading", ["--heading", ASCENDING, "--incidence", 38]),
        ("--positive toward|away", ["--positive", "away"]),
        ("", []),
    ):
        out = tmp_path / "bins.csv"
        status, _, message = command("profile", source, *OPTIONS, *options, "--out", out)
        assert status == (2 if hint else 0) and hint in message
        options += answer
    assert_oblique(pd.read_csv(out), 0.7)  # one incidence stands for the range of them


def test_a_look_is_the_same_from_either_end_or_from_the_other_side(tmp_path, velocity):
    source = geotiff(tmp_path / "los.tif", velocity, DEGREES)
    down = [geotiff(tmp_path / f"{i}.tif", -c, DEGREES) for i, c in enumerate(made_up.look(-12))]
    assert_oblique(bins(source, **ANSWERS | {"heading": None, "incidence": None, "look": down}))
    left = bins(source, **ANSWERS | {"heading": 168, "left_looking": True})
    np.testing.assert_allclose(left[LOOK], bins(source, **ANSWERS)[LOOK])


@pytest.mark.parametrize("look", ["vector", "angles"])
def test_a_table_gives_the_same_bins(command, tmp_path, velocity, look):
    lon, lat = made_up.places(DEGREES)
    east, north, up = made_up.look(ASCENDING)
    columns = {"Longitude": lon, "Latitude": lat, "LOS (m/yr)": velocity / 1e3}
    angles = {"heading": ASCENDING + 0 * up, "inc": np.degrees(np.arccos(up))}
    columns |= {"E": east, "N": north, "U": up} if look == "vector" else angles
    source, out = tmp_path / "track.csv", tmp_path / "bins.csv"
    pd.DataFrame({key: each.ravel() for key, each in columns.items()}).round(6).to_csv(source)
    assert "--positive" in command("profile", source, *OPTIONS, "--out", out)[2]
    assert command("profile", source, *OPTIONS, "--positive", "toward", "--out", out)[0] == 0
    assert_oblique(pd.read_csv(out))


def test_errors_do_not_shrink_with_the_pixels(tmp_path):
    noise = np.random.default_rng(1).normal(0, 2, (80, 85))
    sigmas = []
    for fine in (1, 6):
        grid = Affine(2000 / fine, 0, 400e3, 0, -2000 / fine, 4000e3), UTM[1]
        source = geotiff(tmp_path / f"{fine}.tif", np.kron(noise, np.ones((fine, fine))), grid)
        sigmas.append(bins(source, **ANSWERS)["sigma"].mean())
    np.testing.assert_allclose(sigmas, 2, rtol=0.07)


def test_a_track_across_the_date_line_is_whole(tmp_path):
    grid = Affine(0.01, 0, 179.2, 0, -0.01, -16), "EPSG:4326"
    source = geotiff(tmp_path / "fiji.tif", np.full(SHAPE, 3.0), grid)
    for lon in (179.95, -179.95):
        assert len(bins(source, maps.Swath(lon, -16.8, 0, 10, 60), **ANSWERS)) == 40


def test_only_the_swath_is_read_and_the_reading_can_be_stopped(tmp_path, monkeypatch):
    grid = Affine(200, 0, 250e3, 0, -200, 4150e3), UTM[1]
    source = geotiff(tmp_path / "wide.tif", np.ones((2500, 2500)), grid, tiled=True, compress="lzw")
    read, shares, inner = [], [], rasterio.io.DatasetReader.read

    def counted(*arguments, **keys):
        read.append((values := inner(*arguments, **keys)).size)
        return values

    monkeypatch.setattr(rasterio.io.DatasetReader, "read", counted)
    found = maps.project(maps.insar(source, **ANSWERS), SWATH, shares.append)
    assert found.rows["pixels"].sum() == pytest.approx(30 * 120 / 0.2**2, rel=0.005)
    assert sum(read) < 0.05 * 2500**2 and shares == sorted(shares) and len(shares) > 1

    def stop(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        maps.project(found.source, SWATH, stop)


@pytest.mark.parametrize("maker", ["geotiff", "gmt", "mintpy"])
@pytest.mark.parametrize("kept", [0.001, 0.6, 0.999])
def test_a_file_that_is_cut_short_says_so(tmp_path, velocity, maker, kept):
    source = {
        "geotiff": lambda: geotiff(tmp_path / "a.tif", velocity, DEGREES),
        "gmt": lambda: made_up.gmt(tmp_path / "a.grd", velocity),
        "mintpy": lambda: made_up.mintpy(tmp_path, DEGREES),
    }[maker]()
    source.write_bytes((content := source.read_bytes())[: int(kept * len(content))])
    with pytest.raises(InputError, match="cut short"):
        bins(source, **ANSWERS)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_raster_that_cannot_serve_says_why(tmp_path, velocity):
    for source, cause in (
        (geotiff(tmp_path / "a.tif", velocity, (None, None)), "no georeference"),
        (made_up.hdf5(tmp_path / "radar.h5", None, velocity=velocity), "no georeference"),
        (geotiff(tmp_path / "b.tif", velocity, (UTM[0], "EPSG:32635")), "misses the swath"),
        (geotiff(tmp_path / "c.tif", np.full(SHAPE, -9), UTM, -9), "no values in the swath"),
        (geotiff(tmp_path / "d.tif", velocity * 1e3, UTM), "mm/yr"),
    ):
        with pytest.raises(InputError, match=cause):
            bins(source, **ANSWERS)
    for source, key, answer in (
        (geotiff(tmp_path / "e.tif", velocity, (UTM[0], None)), "crs", UTM[1]),
        (geotiff(tmp_path / "f.tif", [velocity, velocity], UTM), "layer", "2"),
    ):
        with pytest.raises(Question) as asked:
            bins(source, **ANSWERS)
        assert asked.value.option == key and len(bins(source, **ANSWERS, **{key: answer})) == 40


def test_nothing_is_fetched_whatever_a_file_refers_to(tmp_path, velocity):
    requests = []

    class Server(http.server.BaseHTTPRequestHandler):
        def log_message(self, *said):
            requests.append(said)

    with http.server.HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            address = f"http://127.0.0.1:{server.server_port}/far.tif"
            virtual = (
                '<VRTDataset rasterXSize="170" rasterYSize="160"><SRS>EPSG:4326</SRS>'
                "<GeoTransform>-118,0.01,0,36.2,0,-0.01</GeoTransform>"
                '<VRTRasterBand dataType="Byte" band="1"><SimpleSource>'
                f"<SourceFilename>/vsicurl/{address}</SourceFilename>"
                "</SimpleSource></VRTRasterBand></VRTDataset>"
            )
            for name in ("a.vrt", "a.tif", "a.nc", "b.tif.ovr", "b.tif.msk"):
                (tmp_path / name).write_text(virtual)
            for source in (*tmp_path.glob("a.*"), address, f"/vsicurl/{address}"):
                with pytest.raises(InputError):
                    bins(source, **ANSWERS)
            source = geotiff(tmp_path / "c.tif", velocity, DEGREES).rename(tmp_path / "b.tif")
            assert len(bins(source, **ANSWERS)) == 40
            with pytest.raises(InputError):
                bins(source, **ANSWERS, mask=tmp_path / "a.tif")
            shifted = f"+proj=utm +zone=11 +ellps=clrk66 +nadgrids={address}"
            source = geotiff(tmp_path / "d.tif", velocity, (UTM[0], None))
            with pytest.raises(InputError):
                bins(source, **ANSWERS, crs=shifted)
        finally:
            server.shutdown()
    assert not requests
