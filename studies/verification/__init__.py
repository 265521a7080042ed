"""The engine beside queueing theory."""

from studies.verification.study import VerifyResult, verify

__all__ = ["VerifyResult", "verify"]
