from django.dispatch import Signal

# Sent with `subjects` when live fixes that may have been theirs are erased.
erasing_feed = Signal()
