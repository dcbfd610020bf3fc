"""Runs Django's management commands for the launcher, which itself never loads Django.

Run as a module, this migrates and then welcomes, for the price of one start-up.
"""

import subprocess
import sys

from lachesis_web.home import Home
from lachesis_web.launcher.processes import marked_environment, python_module
from lachesis_web.launcher.supervision import failure, log_of


def migrate_and_welcome(home: Home, demo: bool) -> str:
    """Brings the database up to date, and returns the path of a sign-in link."""
    return _sign_in_path(home, python_module(__name__), demo)


def welcome(home: Home, demo: bool) -> str:
    """Returns the path of a new sign-in link to a server that is already running."""
    return _sign_in_path(home, python_module("django", "welcome"), demo)


def _sign_in_path(home: Home, command: list[str], demo: bool) -> str:
    with log_of(home, "migration").open("w") as log:
        result = subprocess.run(
            [*command, "--demo"] if demo else command,
            env=marked_environment(home),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            umask=0o077,
        )
    if result.returncode:
        raise failure(home, "migration", "failed")
    return result.stdout.strip()


if __name__ == "__main__":
    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", interactive=False, stdout=sys.stderr)
    call_command("welcome", *sys.argv[1:])
