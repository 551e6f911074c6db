from ._adapter import DomainAdapter as DomainAdapter
from ._fine_tune import fine_tune as fine_tune
