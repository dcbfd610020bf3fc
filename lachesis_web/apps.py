from importlib import import_module

from django.apps import AppConfig


class Site(AppConfig):
    name = "lachesis_web"

    def ready(self) -> None:
        # Here, and not on import of the package, so that `lachesis analyze` loads no Celery.
        import_module("lachesis_web.celery")
