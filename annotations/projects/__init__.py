"""People, projects, roles and the audit trail, and what every page and endpoint shares."""
