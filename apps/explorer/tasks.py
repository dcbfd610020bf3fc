from celery import shared_task

from apps.projects.models import Project


@shared_task
def prepare_workspace(project_id: str) -> None:
    """Fill a project's caches, so that nobody who opens its page has to wait for them."""
    # Imported after the fork: see lachesis_web.celery.
    from apps.explorer.caching.fixes import update_atlas
    from apps.explorer.caching.tables import bulky
    from apps.runs.history import latest_results
    from apps.runs.results import outputs_of, rules_of
    from apps.runs.tables import filed

    project = Project.objects.filter(pk=project_id).first()
    if project and (run := latest_results(project)):
        for name in outputs_of(run).keys() - bulky(run):
            filed(run, name)
        update_atlas(project, rules_of(run))
