"""Parts of an installation that it may lack."""

from importlib.util import find_spec

from parcelsight.errors import SetupError

NEEDS_TORCH = "This step needs PyTorch. In the project's folder, run: make install TORCH=cpu"


def require_extra(extra: str, module: str, needed_by: str) -> None:
    if not find_spec(module):
        raise SetupError(
            f"{needed_by} needs its extra. Install Parcelsight again with it, as in: "
            f'pip install ".[{extra}]"'
        )
