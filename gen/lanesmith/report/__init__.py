"""From assembly files and a benchmark to one HTML page."""
