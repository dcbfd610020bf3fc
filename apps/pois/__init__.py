"""POIs, their categories and field checks, with the history of each, and the review of sites."""
