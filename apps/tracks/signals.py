from django.dispatch import Signal

# Sent with `project` and `subjects` before these subjects lose fixes for good, or cease to be.
# Whatever was made from their fixes must go too. `since`, if it is given, is when those came.
# In a merge, `into` is the subject that takes them over.
losing_fixes = Signal()

# Sent with `project`, outside any transaction, by whoever is about to read all of its fixes.
# Live fixes that are waiting are stored first.
wanting_fixes = Signal()
