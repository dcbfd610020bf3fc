"""The Driving page, and the speed limits that drives are measured against."""
