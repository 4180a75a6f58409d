"""From an assembly file to a verdict on each claim. Nothing here may import the scheduler."""
