"""Makes the demo's projects, empty, and leaves the filling of them to workers."""

from django.db import transaction

from apps.demo.models import Demo
from apps.jobs.locks import wait_for_lock
from apps.jobs.models import State
from apps.jobs.tasks import wake
from apps.projects.access import create_project
from apps.projects.models import Project, User

PROJECTS = {
    Demo.Story.COMMUTERS: ("Demo: simulated commuters", Project.Kind.PEOPLE, "America/Chicago"),
    Demo.Story.BEARS: ("Demo: simulated bears", Project.Kind.WILDLIFE, "America/Chicago"),
    Demo.Story.FLEET: ("Demo: simulated delivery fleet", Project.Kind.FLEET, "Europe/Amsterdam"),
}


def demos_of(user: User) -> dict[str, Project]:
    """The user's own demo projects, by story."""
    demos = Demo.objects.filter(author=user, project__in=Project.objects.visible_to(user))
    whole = demos.exclude(state__in=[State.FAILED, State.CANCELLED]).select_related("project")
    return {demo.story: demo.project for demo in whole}


@transaction.atomic
def start_demos(user: User) -> list[Project]:
    """Make whichever demos the user lacks, and return them all in the order of the tour."""
    wait_for_lock("demo", str(user.pk))  # or a double click would make them twice
    projects = demos_of(user)
    for story, (name, kind, timezone) in PROJECTS.items():
        if story not in projects:
            project = projects[story] = create_project(
                user, name=name, kind=kind, timezone=timezone
            )
            Demo.objects.create(
                project=project,
                author=user,
                story=story,
                title="simulated-tracks.parquet",
                size=0,
                simulated=True,
            )
            wake(project.pk)
    return [projects[story] for story in PROJECTS]
