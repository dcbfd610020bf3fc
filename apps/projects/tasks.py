from celery import shared_task
from django.core.management import call_command

from apps.projects.files import remove_strays


@shared_task
def tidy() -> None:
    remove_strays()
    call_command("clearsessions")
