from support.agents import hook
from support.running import workspace

__all__ = ["hook", "workspace"]
