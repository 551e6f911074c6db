from ._names import DEFAULT_RECIPE as DEFAULT_RECIPE
from ._names import describe_recipes as describe_recipes
from ._names import list_recipes as list_recipes
from ._names import window_turns as window_turns
from ._pipelines import make_recipe as make_recipe
from ._spaces import search_space as search_space
