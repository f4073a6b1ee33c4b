"""Memory that is named by its address: SVM, and Intel's unified shared memory."""

from clcheck_runtime.shared_memory import concurrency, every_kind, svm, usm
from clcheck_runtime.shared_memory.kinds import SVM_FAMILY, USM_FAMILY

__all__ = ["FAMILIES", "concurrency", "every_kind", "svm", "usm"]

FAMILIES = [SVM_FAMILY, USM_FAMILY]
