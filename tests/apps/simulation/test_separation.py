from apps.tracks.models import Upload
from tests.samples import as_csv, commute


def test_simulated_subjects_stay_out_of_real_destinations(owner):
    sent = owner.send(as_csv(commute("made-up")))
    Upload.objects.update(simulated=True)
    owner.finish(sent)
    assert set(owner.table(owner.refresh()["outputs"]["visits"])["subject"]) == {"made-up"}
    owner.upload(as_csv(commute("real")))
    assert set(owner.table(owner.refresh()["outputs"]["visits"])["subject"]) == {"real"}
