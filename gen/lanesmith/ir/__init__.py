"""The program form that every layer shares: a dataflow graph in blocks and counted loops.

Start at `graph.py`. `builder.py` makes a graph, and `interpreter.py` runs one at any stage.
"""
