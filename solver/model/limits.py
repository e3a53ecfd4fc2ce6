"""The largest inputs that are accepted. Each lies well above real use."""

MODEL_BYTES = 20 * 10**6
CURVE_POINTS = 50_000  # on one curve, stroke or slip table
MODEL_POINTS = 200_000  # on all curves and strokes together
FAULTS = 500
BOUNDARIES = 500
REGIONS = 5_000
CROSSINGS = 50_000  # of boundaries with each other and with the ground
STROKES = 5_000
STROKE_RADII = 50_000  # the length of all strokes together, in brush radii
GRID_CELLS = 4_000_000
FORMULA_CHARACTERS = 2_000
VARIANTS = 100
TIMES = 1_000
YEARS = 1e9  # the latest time
POISSON = 0.49  # the largest Poisson's ratio
EXTENT = 1e5  # the distance from the faults to any drawn point, in fault depths
