"""Each pass rewrites one block's nodes. None knows an algorithm, an instruction set or a core."""
