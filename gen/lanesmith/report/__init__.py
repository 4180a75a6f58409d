"""`lanesmith report`, an HTML page of timelines, and `lanesmith compare`, a table of schedules.

Start at `tracks.py` for what the page draws, `page.py` for how, and `compare.py` for the table.
"""
