from ._names import DEFAULT_RECIPE as DEFAULT_RECIPE
from ._names import list_recipes as list_recipes
from ._pipelines import make_recipe as make_recipe
from ._spaces import search_space as search_space
