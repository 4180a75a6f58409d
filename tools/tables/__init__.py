"""One module for each group of the manual's tables. markdown.py puts a table into its page."""
