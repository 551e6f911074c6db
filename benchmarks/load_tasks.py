"""The papers' other methods on T1 to T3, which hold out 1, 2 or 3 hp of CWRU."""

from _runs import command_line, load_tasks, mean_and_spread, run
from _tables import write_table

from sklearn_bearing.recipes import list_recipes, make_recipe

# These are measured by other scripts.
ELSEWHERE = {"combnet", "bandnet", "templates", "envelope", "vmd-ad-dwmfcnn"}

parser = command_line(__doc__)
parser.add_argument(
    "--models", nargs="+", default=[n for n in list_recipes() if n not in ELSEWHERE]
)
arguments = parser.parse_args()

models = {name: make_recipe(name) for name in arguments.models}
scores = run(models, *load_tasks(arguments.data), arguments)
scores["task"] = scores["fold"].map({0: "T1", 1: "T2", 2: "T3"})
write_table("load-tasks", mean_and_spread(scores, ["model"], "task"))
