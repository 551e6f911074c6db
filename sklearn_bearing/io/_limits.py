"""How much a recording's file may hold."""

MAX_BYTES = 4 << 30
_MAX_FILE_SAMPLES = 500_000_000
MAX_CHANNELS = 256
# Beside a waveform, a series this much shorter is a setting or a slow trend.
MINOR_LENGTH = 0.1


def check_samples(count: int) -> None:
    """Refuse a file by the count in its header, before any memory is spent on it."""
    if count > _MAX_FILE_SAMPLES:
        raise ValueError(
            f"holds {count:,} samples, and the limit is {_MAX_FILE_SAMPLES:,}. Split it."
        )
