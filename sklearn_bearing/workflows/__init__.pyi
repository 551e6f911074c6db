from ._data import LabelledData as LabelledData
from ._data import load_data as load_data
from ._evaluate import evaluate_recipes as evaluate_recipes
from ._tune import tune_recipe as tune_recipe
