import hypothesis
from support import LONG

hypothesis.settings.register_profile(
    "seeded",
    max_examples=200 if LONG else 15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")
