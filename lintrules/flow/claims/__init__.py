"""What the code does or says because a measurement found nothing."""

from lintrules.flow.claims.stakes import Claim, Stake, action_of
from lintrules.flow.claims.verdicts import is_noticed, supposing_none, verdicts

__all__ = ["Claim", "Stake", "action_of", "is_noticed", "supposing_none", "verdicts"]
