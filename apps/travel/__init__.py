"""People's labels of modes, events and roles."""
