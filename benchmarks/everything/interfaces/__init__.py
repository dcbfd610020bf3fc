"""Each interface has a method for each group of tasks that it offers, which times one cell."""
