from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlencode

from django.core.management.base import BaseCommand

from apps.demo.starting import start_demos
from apps.demo.tour import first_page
from apps.projects.accounts import FIRST_USER, find_user, sign_in_path


class Command(BaseCommand):
    help = "Print the path of a one-time sign-in link for the first user, who is made if need be."
    requires_system_checks = []  # they would import every view, and people are waiting

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="Lead to a simulated project.")

    def handle(self, *_: Any, demo: bool, **__: Any) -> None:
        user = find_user(FIRST_USER, create=True)
        path = sign_in_path(user)
        if demo:
            start_demos(user)
            path += "?" + urlencode({"next": first_page()}, safe="/")
        self.stdout.write(path)
