"""Move a run through its stages: apply its contest file, play its queue, release its secrets."""
