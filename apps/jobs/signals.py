from django.dispatch import Signal

# Sent with `job`, by its worker, once its results are committed.
job_done = Signal()
