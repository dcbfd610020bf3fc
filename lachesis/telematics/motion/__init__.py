"""A vehicle's motion along its own axes, from a phone at any angle or from GPS."""
