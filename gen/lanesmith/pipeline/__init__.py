"""From a recipe to an assembly file: the registry, the list of passes, and emission."""
