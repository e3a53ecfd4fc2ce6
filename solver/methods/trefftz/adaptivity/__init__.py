"""Choosing the sizes of the boxes.

The first `guess` comes from the drawing, and from the `detail` in the moduli. After each round,
`marking` finds the patches where the error arises, and `refinement` cuts them smaller.
"""
