from ._bearing import Bearing as Bearing
from ._catalog import list_bearings as list_bearings
from ._forms import as_bearing as as_bearing
