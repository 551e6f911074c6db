"""Time training on a CUDA device, beside stock skorch on the same card."""

import _plain_networks as plain
import numpy as np
import pandas as pd
import torch
from _fit_times import race_fits
from _runs import command_line, load_tasks
from _tables import write_table
from sklearn.base import clone
from threadpoolctl import threadpool_limits
from torch.utils.data import default_collate

from sklearn_bearing.augmentation import make_auto_augmenter
from sklearn_bearing.classifiers import CombNetClassifier, WDCNNClassifier

EPOCHS = 24  # what the default model takes for 9,000 windows

arguments = command_line(__doc__).parse_args()
windows, [(train, _), *_] = load_tasks(arguments.data)
X, y = windows.X[:, np.newaxis], np.unique(windows.y, return_inverse=True)[1]
augmenter, rng = make_auto_augmenter().fit(X), np.random.default_rng(0)
# The baseline's best form: idle threads would fight over its small batches.
threadpool_limits(1, "blas")
torch.set_num_threads(1)


def augment_batch(rows):
    batch, targets = default_collate(rows)
    return torch.from_numpy(augmenter.draw(batch.numpy(), rng)), targets


rows = []
for name, network, criterion, classifier in [
    ("CombNet", plain.CombNetVoters, plain.VotersLoss, CombNetClassifier),
    ("WDCNN", plain.wdcnn, torch.nn.CrossEntropyLoss, WDCNNClassifier),
]:
    for some, augment in [(train, "auto"), (train, None), (train[::9], None)]:
        theirs = plain.stock_net(network, EPOCHS).set_params(
            criterion=criterion,
            device="cuda",
            iterator_train__collate_fn=augment and augment_batch,
        )
        ours = classifier(max_epochs=EPOCHS, batch_size=128, augment=augment, device="cuda")
        for warm_up in (theirs, ours):
            clone(warm_up).set_params(max_epochs=1).fit(X[some], y[some])
        task = {"network": name, "windows": f"{len(some):,}", "augment": augment or "none"}
        rows.append(task | race_fits(theirs, ours, arguments.repeats, X[some], y[some]))
        print(rows[-1], flush=True)
card = f"{torch.cuda.get_device_name()}, torch {torch.__version__}"
write_table("gpu-speed", pd.DataFrame(rows), card)
