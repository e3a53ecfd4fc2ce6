"""What each plot shows, as plain data. `solver.export` and the window only draw it."""
