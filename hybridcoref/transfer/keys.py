"""The hash of the code that a run depends on."""

from functools import cache
from importlib.metadata import version

from hybridcoref.core.hashes import digest, package_digest

# A run's rules, parser and corpora count by themselves, and it never uses the bundled networks.
_NO_RUN_USES = (
    *("cli", "export", "corpora", "batch", "transfer/report"),
    *(f"resources/{name}" for name in ("corpora", "domains", "experiments", "models")),
    *(f"resources/{name}" for name in ("page", "parser", "sample")),
)
_NO_NETWORK_USES = ("characters", "ensemble", "pipeline", "sieves", "resources/salience.json")
# For each job: what cannot change its result, and the libraries that can. All else counts.
_JOBS = {
    "network": ((*_NO_RUN_USES, *_NO_NETWORK_USES), ("torch", "transformers")),
    "sieves": ((*_NO_RUN_USES, "ensemble", "neural"), ("stanza", "torch")),
    "merger": (_NO_RUN_USES, ("scikit-learn", "scipy")),
    "scores": (_NO_RUN_USES, ()),
}


@cache
def code_digest(job: str) -> str:
    unused, libraries = _JOBS[job]
    return digest(package_digest(unused), [*map(version, libraries)])
