"""The types of the events in memories' streams."""

DECIDED = "decision.logged"
JUDGED = "decision.outcome"
REVIEWED = "decision.feedback"
LEARNED = "lesson.learned"
STORED = "fact.stored"
NOTED = "note.written"
CAPTURED = "error.captured"
DIGESTED = "session.snapshot"
TESTED = "memory.tested"
MUTED = "memory.muted"
AFFIRMED = "memory.confirmed"
CORRECTED = "memory.corrected"

OPENINGS = (DECIDED, LEARNED, STORED, NOTED, CAPTURED, DIGESTED)
AMENDMENTS = (AFFIRMED, CORRECTED)
