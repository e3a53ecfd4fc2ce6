"""What the mouse and the keys do on the section. A gesture previews, then makes one undo step."""
