from ._bearing import Bearing as Bearing
from ._bearing import as_bearing as as_bearing
from ._catalog import list_bearings as list_bearings
