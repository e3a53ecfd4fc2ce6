"""The panels around the section: the model's objects, their properties, and its problems."""
