from hypothesis import HealthCheck, settings

# The first example of a kernel's test may compile it, so examples have no deadline.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
