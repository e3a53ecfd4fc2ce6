"""Make resources/maps/land.npz from world-atlas's TopoJSON: python coast.py SOURCE TARGET."""

import json
import sys
from pathlib import Path

import numpy as np
import shapely
import shapely.affinity

TOLERANCE, LEAST_AREA, PER_DEGREE = 0.01, 4e-4, 200  # in degrees


def polygons(topology):
    """With longitudes that run on through the date line, so that each ring is closed."""
    scale, shift = (topology["transform"][key] for key in ("scale", "translate"))
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    for polygon in topology["objects"]["land"]["geometries"][0]["arcs"]:
        rings = []
        for ring in polygon:
            points = np.concatenate([arcs[i] if i >= 0 else arcs[~i][::-1] for i in ring])
            points[:, 0] = np.unwrap(points[:, 0], period=360)
            if abs(points[-1, 0] - points[0, 0]) > 180:  # it goes round the South Pole
                points = np.concatenate([points, [[points[-1, 0], -90], [points[0, 0], -90]]])
            rings.append(shapely.polygons(points) if len(points) > 3 else shapely.Polygon())
        outline, *holes = sorted(rings, key=shapely.area, reverse=True)
        turns = (shapely.affinity.translate(hole, x) for hole in holes for x in (-360, 0, 360))
        holes = [hole.exterior for hole in turns if outline.contains(hole.centroid)]
        if outline.area > LEAST_AREA:
            yield shapely.Polygon(outline.exterior, holes)


def main(source, target):
    land = shapely.simplify(list(polygons(json.loads(Path(source).read_text()))), TOLERANCE)
    rings, owners = shapely.get_rings(land, return_index=True)
    points = np.round(shapely.get_coordinates(rings) * PER_DEGREE).astype(np.int32)
    np.savez_compressed(
        target,
        steps=np.diff(points, axis=0, prepend=0).T.astype(np.int32, order="C"),
        per_degree=PER_DEGREE,
        sizes=shapely.get_num_coordinates(rings),
        polygons=owners,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
