"""One file a strategy. Each gives a legal order of a block's instructions."""
