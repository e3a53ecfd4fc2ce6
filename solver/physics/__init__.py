"""The equations that every method solves, each stated once, with its source."""
