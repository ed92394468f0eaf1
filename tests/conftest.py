from hypothesis import settings

# Seeded, so that a failure repeats. No deadline, because a first call may have to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
