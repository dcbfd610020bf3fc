"""Schemathesis calls every operation with requests made from the OpenAPI schema."""

import os
import re

import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from apps.projects.accounts import issue_token
from tests.apps.rows import NAMES

EXAMPLES = int(os.environ.get("LACHESIS_SCHEMA_EXAMPLES", "3"))
CHECKS = [
    schemathesis.checks.not_a_server_error,
    content_type_conformance,
    response_schema_conformance,
]


def test_no_request_gives_a_server_error_or_an_undeclared_answer(owner, project, ids):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    headers = {"Authorization": f"Bearer {issue_token(owner.user).token}"}
    operations = [each.ok() for each in schema.get_all_operations()]
    # Deletions go last, and the project's last of all, so that the others meet real rows.
    operations.sort(key=lambda each: (each.method == "delete", each.path.endswith("{project}/")))
    failures = []
    for operation in operations:

        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(operation.as_strategy())
        def call(case):
            for collection, name in re.findall(r"([\w-]+)/\{(\w+)\}", case.operation.path):
                if real := {"projects": project.pk, **ids}.get(collection) or NAMES.get(name):
                    case.path_parameters[name] = str(real)
            if "/channels/" in case.operation.path and isinstance(case.body, dict):
                case.body["target"] = "http://127.0.0.1/"  # A made-up host would be looked up.
            case.call_and_validate(headers=headers, checks=CHECKS)

        try:
            call()
        except BaseException as failure:
            failures.append(f"{operation.label}: {failure}")
    assert not failures, "\n".join(failures)
