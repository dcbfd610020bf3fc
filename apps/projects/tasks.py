from celery import shared_task

from apps.projects.files import remove_strays


@shared_task
def tidy() -> None:
    remove_strays()
