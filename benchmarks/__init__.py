"""Benchmarks that run the peers beside gatelearn. See docs/benchmarks.md."""
