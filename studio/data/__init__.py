"""Real data in the window: importing, comparing and fitting. Heavy libraries load on first use."""
