"""Know who is searching a study, so that a trial whose process was killed does not stay running.

Optuna's heartbeat would notice only after a grace period, and only inside ``study.optimize``.
"""

import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import optuna
import psutil
from optuna.trial import TrialState

PREFIX = "searcher "
# A process on another machine cannot be asked. It counts as dead after this long in one trial.
SILENCE_SECONDS = 24 * 3600


@contextmanager
def searching(study: optuna.Study) -> Iterator[Callable[[], None]]:
    """Sign in to a study, and yield a function that renews that, to call before each trial."""
    key = PREFIX + uuid.uuid4().hex
    process = psutil.Process()
    identity = {"host": socket.gethostname(), "pid": process.pid, "born": process.create_time()}
    _fail_abandoned(study)
    try:
        yield lambda: study.set_user_attr(key, identity | {"seen": time.time()})
    finally:
        study.set_user_attr(key, None)
        _fail_abandoned(study)


def _fail_abandoned(study: optuna.Study) -> None:
    """Fail the running trials if nobody is searching. Otherwise the last to leave will."""
    # Trials first: a searcher signs in before it starts one, so none of these has an unseen owner.
    running = study.get_trials(deepcopy=False, states=[TrialState.RUNNING])
    searchers = [value for key, value in study.user_attrs.items() if key.startswith(PREFIX)]
    if not any(_is_alive(searcher) for searcher in searchers if searcher):
        for trial in running:
            study.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)


def _is_alive(searcher: dict[str, Any]) -> bool:
    if searcher["host"] != socket.gethostname():
        return bool(time.time() - searcher["seen"] < SILENCE_SECONDS)
    try:
        process = psutil.Process(searcher["pid"])
        # Process numbers are reused. The time of birth moves a little when the clock is set.
        is_same = abs(process.create_time() - searcher["born"]) < 10
        return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
