"""Software pipelining: the iterations of a loop overlap, and its constants stay in registers.

It cuts one order into stages, and is no modulo scheduler. Start at `choice.py`.
"""
