"""lanesmith generates scheduled assembly. Its modules are private: use the command line."""
