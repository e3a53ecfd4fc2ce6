"""The menus, and what their commands do. Each module fills one menu of the window."""
