"""Find the breaks between a file's segments, each of which states its own rate and start."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from sklearn_bearing.io._contents import Stretch
from sklearn_bearing.io._rates import Rate

# A computer stamps a segment no more exactly than this, in seconds.
_STAMP_ERROR = 1e-3


class Segment(NamedTuple):
    """Samples from `start` on, which began `offset` seconds after `time`."""

    start: int
    rate: Rate | None
    time: datetime | None
    offset: float


def join_segments(segments: Sequence[Segment]) -> tuple[Stretch, ...]:
    """Return the unbroken stretches that the segments form."""
    pauses = [_pause(*pair) for pair in pairwise(segments)]
    # Segments cannot overlap, so one that starts a little early shows the stamps' jitter.
    jitter = max([0.0, *(-pause for pause, length in pauses if -pause < length / 2)])
    stretches = [_stretch(segments[0], "")._replace(start=0)]
    for (last, segment), (pause, _) in zip(pairwise(segments), pauses, strict=True):
        if not (last.rate and segment.rate):
            continue
        where = f"before sample {segment.start + 1}"
        if not last.rate.allows(segment.rate.fs, segment.rate.error):
            change = f"from {last.rate.fs:g} Hz to {segment.rate.fs:g} Hz"
            stretches.append(_stretch(segment, f"its sampling rate changes {change} {where}."))
        elif abs(pause) > max(_STAMP_ERROR, 1.5 / last.rate.fs, 2 * jitter):
            flaw = f"has a gap of {_span(pause)}" if pause > 0 else f"goes back {_span(-pause)}"
            stretches.append(_stretch(segment, f"{flaw} {where}."))
    return tuple(stretches)


def _pause(last: Segment, segment: Segment) -> tuple[float, float]:
    """Return the seconds between two segments, and the length of the first."""
    if not last.rate:
        return 0.0, 0.0
    length = (segment.start - last.start) / last.rate.fs
    by_time = (segment.time - last.time).total_seconds() if segment.time and last.time else 0.0
    by_offset = segment.offset - last.offset
    if by_time == by_offset == 0:
        return 0.0, length
    # Writers advance the time, the offset, or both. Where the time moves, it is the true start.
    steps = [by_time + by_offset, by_time] if by_time else [by_offset]
    pause = min((step - length for step in steps), key=abs)
    return (pause if abs(pause) > length * last.rate.error else 0.0), length


def _stretch(segment: Segment, cause: str) -> Stretch:
    return Stretch(segment.start, cause, (segment.rate,) if segment.rate else (), segment.time)


def _span(seconds: float) -> str:
    return f"{seconds:.4g} s" + f" ({seconds / 60:.3g} minutes)" * (seconds >= 120)
