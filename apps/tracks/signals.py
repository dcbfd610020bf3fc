from django.dispatch import Signal

# Sent with `project` and `subjects` before these subjects lose fixes for good, or cease to be.
# Whatever was made from their fixes must go too.
losing_fixes = Signal()
