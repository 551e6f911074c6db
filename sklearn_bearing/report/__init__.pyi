from ._diagnosis import write_diagnosis_report as write_diagnosis_report
from ._evaluation import write_evaluation_report as write_evaluation_report
from ._limits import N_DETAILS as N_DETAILS
from ._monitoring import write_monitoring_report as write_monitoring_report
