"""The ways of solving a Section. Each has a `run` generator that yields Progress records."""
