"""The VMD-AD paper's tasks T1 to T3 for every recipe: hold out 1, 2 or 3 hp of CWRU."""

from _runs import command_line, load_tasks, mean_and_spread, run
from _tables import write_table

from sklearn_bearing.recipes import list_recipes, make_recipe

parser = command_line(__doc__)
parser.add_argument("--models", nargs="+", default=list_recipes())
arguments = parser.parse_args()

models = {name: make_recipe(name) for name in arguments.models}
if "cnn" in models:
    # DWMFCNN augments by default, so its plain counterpart gets the same chance.
    models["cnn, augmented"] = make_recipe("cnn").set_params(classifier__augment="auto")
scores = run(models, *load_tasks(arguments.data), arguments)
scores["task"] = scores["fold"].map(
    dict(zip(scores["fold"].unique(), ["T1", "T2", "T3"], strict=True))
)
table = mean_and_spread(scores, ["model"], "task")
table["fit (s)"] = table["model"].map(scores.groupby("model")["fit_time"].min().round().astype(int))
write_table("load-tasks", table)
