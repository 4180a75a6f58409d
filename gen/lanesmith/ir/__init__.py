"""Dataflow: values, operations, the kernel builder and an interpreter."""
