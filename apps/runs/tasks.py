from celery import shared_task


@shared_task
def help_with(run_id: str, attempt: int, batches: list[list[str]]) -> None:
    # Imported after the fork: see lachesis_web.celery.
    from apps.runs.sharing import help_once

    help_once(run_id, attempt, batches)
