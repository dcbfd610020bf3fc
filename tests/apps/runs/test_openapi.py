from django.core.management import call_command


def test_the_schema_is_valid_and_complete(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")


def test_a_declaration_reaches_the_schema_with_its_prerequisites(owner):
    requests = owner.get("/api/v1/openapi.json").json()["components"]["schemas"]["NewRunRequest"]
    params = {
        each["title"]: each["properties"]["params"]["properties"] for each in requests["oneOf"]
    }
    assert params["northmost"]["how_many"]["maximum"] == 100
    assert "clean" in params["northmost"]
    assert params["trips"]["stays"]["enum"] == ["stays", "smot"]
    assert (
        "geojson"
        in owner.get("/api/v1/analyses/").json()["northmost"]["outputs"]["northmost"]["formats"]
    )
