"""The demo site: its people, and the sample project that they work in."""
