from django.db import models

from apps.pois.models import Import


class LabelImport(Import):
    work = "apps.travel.importing.import_labels"
    route = "label-imports-detail"

    label_kind = models.CharField(max_length=16)
