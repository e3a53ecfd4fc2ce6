import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

import resources
import solver
from solver import editing, maps
from solver.editing import variants
from solver.editing.outlines import outline
from solver.errors import InputError, Question
from solver.export import save_with_links
from solver.fitting import fit, read_sites
from solver.maps.traces import land, read_traces
from solver.model import Fault, Fit, Ground, Material, Model, Units
from tests.maps import made_up
from tests.maps.made_up import DEGREES, OPTIONS, SWATH, UTM, geotiff

EXAMPLES = resources.example("carrizo").parent
BARE = Model(
    units=Units(length="km", slip="mm/yr"),
    faults=[Fault(name="Main", points=[(0, 0), (0, -12)], slip=10)],
    materials=[Material(modulus=30)],
)
MOVED = maps.Swath(-117.15, 35.45, 320, 10, 50)


def hills(x):
    return 800 + 500 * np.sin(x / 15)  # m


def slab(x):
    return np.where(x > -40, 4 + 0.1 * (x + 40) + 0.004 * (x + 40) ** 2, np.nan)  # km deep


def table(path, grid, values, heading, kept=slice(None)):
    columns = zip(("lon", "lat", heading), (*made_up.places(grid), values), strict=True)
    pd.DataFrame({k: v.ravel()[kept] for k, v in columns}).round(5).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("layout", ["utm", "grid", "nodes", "scattered"])
def test_relief_is_the_mean_across_the_swath(tmp_path, layout):
    grid = UTM if layout in ("utm", "scattered") else DEGREES
    lon, lat = made_up.places(grid)
    z = SWATH.locate((lon + 1j * lat).ravel())[0].reshape(lon.shape)
    heights = hills(z.real) + 2 * z.imag**2  # whose mean over 15 km to each side is 150 m more
    source = {
        "utm": lambda: geotiff(tmp_path / "dem.tif", heights, grid, -32768, dtype="int16"),
        "grid": lambda: made_up.gmt(tmp_path / "dem.grd", heights / 1e3, unit="km"),
    }.get(layout, lambda: table(tmp_path / "dem.csv", grid, heights, "height (m)"))()
    model = maps.add(BARE, maps.project(maps.relief(source), SWATH))
    x, y = np.transpose(model.ground.points)
    np.testing.assert_allclose(1e3 * y, hills(x) + 150, atol=30 if layout == "scattered" else 3)
    assert np.ptp(x) > 118 and model.faults[0].points[0][1] == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize(("name", "scale"), [("cas_slab2_dep_02.24.18.grd", -1), ("own.grd", 1e3)])
def test_a_depth_grid_becomes_a_smooth_curve_with_few_handles(command, tmp_path, name, scale):
    source = made_up.gmt(tmp_path / name, scale * slab(made_up.located(DEGREES)[0]), east=360)
    solver.save(BARE.replace(faults=()), path := tmp_path / "model.toml")
    where = "--to", path, "--out", path
    assert "--origin" in command("add", "fault", source, *where)[2]
    assert command("add", "fault", source, *where, *OPTIONS, "--top", 10, "--bottom", 40)[0] == 0
    assert command("add", "boundary", source, "--to", path, "--out", tmp_path / "b.toml")[0] == 0
    (fault,), (boundary,) = solver.load(path).faults, solver.load(tmp_path / "b.toml").boundaries
    for line in (fault, boundary):
        z = outline(line)
        np.testing.assert_allclose(-z.imag, slab(z.real), atol=0.15)
        assert line.smooth and len(line.points) <= 6
    assert [fault.points[i][1] for i in (0, -1)] == [-10, -40] and fault.dip_slip == 1
    assert (boundary.start, boundary.end, boundary.points[-1][0]) == ("left", "right", 60)
    assert command("check", path)[0] == 0


def test_depths_that_could_be_in_km_or_in_metres_are_asked_about(tmp_path):
    source = geotiff(tmp_path / "moho.tif", slab(made_up.located(UTM)[0]), UTM)
    with pytest.raises(Question, match="unit"):
        maps.project(maps.depths(source), SWATH)
    rows = maps.project(maps.depths(source, units={"depth": "km"}), SWATH).rows
    np.testing.assert_allclose(-rows["y"], slab(rows["x"]), atol=0.01)


def built(folder, swath):
    x, model = made_up.located(UTM)[0], BARE
    relief = maps.relief(geotiff(folder / "dem.tif", hills(x), UTM))
    model = maps.add(model, maps.project(relief, swath))
    deep = maps.depths(geotiff(folder / "slab.tif", 1e3 * slab(x), UTM))
    model = maps.add_fault(model, maps.project(deep, swath), name="Thrust", slip=3)
    track = maps.insar(made_up.licsbas(folder / "track", UTM))
    return maps.add(model, maps.project(track, swath), folder, sigma_floor=0.2)


def test_a_moved_section_is_what_a_fresh_import_gives_after_reopening(command, tmp_path):
    solver.save(built(tmp_path, SWATH), path := tmp_path / "model.toml")
    where = "--origin", MOVED.lon, MOVED.lat, "--half-width", 10, "--half-length", 50
    status, said, _ = command("place", path, *where, "--out", tmp_path / "new" / "moved.toml")
    assert status == 0 and "Thrust" in said and "track" in said
    moved, fresh = solver.load(tmp_path / "new" / "moved.toml"), built(tmp_path, MOVED)
    assert (moved.place, moved.ground, moved.faults) == (fresh.place, fresh.ground, fresh.faults)
    assert moved.observations[0].file.read_text() == fresh.observations[0].file.read_text()
    assert (
        moved.observations[0].sigma_floor == 0.2 and len(read_sites(solver.load(path))[0].x) == 40
    )


def test_variants_move_with_the_section(tmp_path):
    model = variants.keep(built(tmp_path, SWATH), "First")
    moved = maps.place(model, MOVED, tmp_path)
    assert moved.ground != model.ground and variants.as_drawn(moved).name == "First"


def test_a_curve_that_was_edited_by_hand_stays_when_the_section_moves(tmp_path):
    model, ref = built(tmp_path, SWATH), editing.Ref("faults", 1)
    edited = editing.reshape(model, ref, editing.moved(model.faults[1], -2j))
    assert maps.place(edited, MOVED, tmp_path).faults[1] == edited.faults[1]
    renamed = editing.reshape(model, ref, model.faults[1].replace(name="Slab"))
    assert maps.place(renamed, MOVED, tmp_path).faults[1].points != model.faults[1].points
    assert maps.place(BARE.replace(ground=Ground(points=[(0, 0)])), MOVED).ground.points == (
        (0, 0),
    )


def test_a_copy_needs_no_raster_until_it_is_moved(tmp_path):
    (data := tmp_path / "data").mkdir(), (copy := tmp_path / "copy").mkdir()
    model = built(data, SWATH)
    before = read_sites(model)[0].value
    save_with_links(model, copy / "model.toml")
    assert not list(copy.rglob("*.tif"))
    (data / "track" / "mask.geo.tif").unlink()
    with pytest.raises(InputError, match="track.* cannot be projected again.*mask.geo.tif"):
        maps.place(solver.load(copy / "model.toml"), MOVED, copy)
    shutil.rmtree(data)
    np.testing.assert_array_equal(read_sites(solver.load(copy / "model.toml"))[0].value, before)


def test_a_data_set_keeps_its_source_its_frame_and_its_sites_places(command, tmp_path):
    source, path = tmp_path / "gnss.csv", tmp_path / "model.toml"
    source.write_text(
        "# Reference Frame: ITRF2014\nsite,lon,lat,a,b,se,sn\n"
        "AAAA,-117.2,35.4,1,2,1,1\nBBBB,-117.0,35.5,3,4,1,1\nCCCC,-116.73,35.72,5,6,1,1\n"
    )
    solver.save(BARE, path)
    how = "--column", "east=a", "--column", "north=b", "--unit", "velocity=mm/yr"
    assert command("add", "velocities", source, "--to", path, "--out", path, *OPTIONS, *how)[0] == 0
    model = solver.load(path)
    (data,) = model.observations
    assert (data.source.file, data.frame, data.strike) == (source, "ITRF2014", 320)
    assert pd.read_csv(data.file)["lon"].tolist() == [-117.2, -117.0, -116.73]
    model = model.replace(observations=[data.replace(exclude=("BBBB", "CCCC"))])
    (sites,) = read_sites(maps.place(model, maps.Swath(-117.0, 35.5, 320, 15, 25), tmp_path))
    assert sites.x[1] == 0 and sites.used.tolist() == [True, False]


LINES = [[[-117.5, 35.0], [-117.0, 35.5], [-116.5, 35.75]], [[-116.0, 34.0], [-116.25, 34.5]]]
KML = (
    '<?xml version="1.0" encoding="UTF-8"?><kml xmlns="http://www.opengis.net/kml/2.2"><Document>'
    "<Placemark><Point><coordinates>1,2,0</coordinates></Point></Placemark>"
    + "".join(
        "<Placemark><LineString><coordinates>\n"
        + " ".join(f"{x},{y},0" for x, y in line)
        + "</coordinates></LineString></Placemark>"
        for line in LINES
    )
    + "</Document></kml>"
)
GEOMETRY = {"type": "MultiLineString", "coordinates": LINES}
TRACES = {
    "a.geojson": json.dumps({"features": [{"geometry": None}, {"geometry": GEOMETRY}]}),
    "a.kml": KML,
    "a.kmz": KML,
    "a.gmt": "# @VGMT1.0\n"
    + "".join('> -L"A"\n' + "".join(f"{x}\t{y}\n" for x, y in line) for line in LINES),
}


@pytest.mark.parametrize("name", TRACES)
def test_every_format_gives_the_same_traces(tmp_path, name):
    (path := tmp_path / name).write_text(TRACES[name])
    if name.endswith("kmz"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("doc.kml", KML)
    z = read_traces(path)
    assert z[np.isfinite(z)].tolist() == [complex(*point) for line in LINES for point in line]
    assert np.isnan(z[3])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("500000 3900000\n510000 3910000\n", "not in degrees"),
        ("1 2\n3 x\n", "line 2"),
        (KML[:-9], "cannot be read"),
        ('{"type": "Point", "coordinates": [1, 2]}', "no lines"),
    ],
)
def test_bad_traces_say_why(tmp_path, text, cause):
    (path := tmp_path / "faults.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_traces(path)


def test_the_coast_is_where_it_should_be_on_both_sides_of_the_date_line():
    def distance(place, turn=0):
        box = place.real - 3 + turn, place.real + 3 + turn, place.imag - 3, place.imag + 3
        return np.nanmin(np.abs(np.append(land(*box)[1], 1e3) - place - turn))

    for cape in (-120.47 + 34.45j, 178.55 - 37.69j, -169.65 + 66.08j):
        assert distance(cape) < 0.06 and distance(cape, 360) == pytest.approx(distance(cape))
    assert distance(85 + 32j) > 10 and len(land(82, 88, 29, 35)[0])  # Tibet is all land


def test_an_ascending_and_a_descending_track_recover_an_oblique_slip(command, tmp_path):
    thrust = Fault(name="Main", points=[(0, -10), (20, -30)], end="straight", slip=1, dip_slip=1)
    truth = solver.solve(BARE.replace(faults=[thrust.replace(slip=-12, dip_slip=7)]))
    samples = truth.at(stations := np.linspace(-150, 150, 1501))

    def motion(tilt):
        parts = samples.ux, samples.uy + 4 + tilt * stations, samples.u  # in a frame of its own
        return lambda x: [np.interp(x, stations, part) for part in parts]

    path, free = tmp_path / "model.toml", Fit(free=("Main.slip", "Main.dip_slip"))
    solver.save(BARE.replace(faults=[thrust], fit=free), path)
    for track in (
        made_up.licsbas(tmp_path / "ascending", UTM, motion=motion(0.02)),
        made_up.mintpy(tmp_path / "descending", UTM, motion=motion(-0.03)),
    ):
        assert command("add", "insar", track, "--to", path, "--out", path, *OPTIONS)[0] == 0
    (fault,) = fit(solver.load(path), posterior=False).model.faults
    assert (fault.slip, fault.dip_slip) == pytest.approx((-12, 7), rel=0.01)
    assert command("map", path, "--arrows", "residuals", "--out", tmp_path / "map.svg")[0] == 0
    assert "descending (line of sight)" in (tmp_path / "map.svg").read_text("utf-8")
