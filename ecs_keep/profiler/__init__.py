"""Times each system: for `World.profile`, the `profile` command and the window's live panel."""

from ecs_keep.profiler.recorder import Recorder, profile
from ecs_keep.profiler.report import Report
from ecs_keep.profiler.samples import Timing

__all__ = ["Recorder", "Report", "Timing", "profile"]
