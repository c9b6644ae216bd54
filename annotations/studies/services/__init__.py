"""What people do with a study. Pages, the API and the demo all call these."""
