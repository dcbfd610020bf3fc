"""Installs, starts, watches and stops the processes behind `lachesis up`."""
