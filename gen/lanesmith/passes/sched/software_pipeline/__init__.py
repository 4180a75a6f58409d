"""Software pipelining: the iterations of a loop overlap, and its constants stay in registers."""
