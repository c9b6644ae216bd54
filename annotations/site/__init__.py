"""The site as a whole: its home page, health, demo, upgrades and backups."""
