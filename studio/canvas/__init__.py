"""The section: the field as an image, the drawing over it, and what lies under the cursor."""
