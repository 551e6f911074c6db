from ._frequency import FrequencyImportance as FrequencyImportance
from ._frequency import frequency_importance as frequency_importance
