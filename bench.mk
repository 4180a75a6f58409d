# Rewrites the committed figures of the benchmark. See docs/reference/bench.md.

BENCH_FILES := .venv/bin/python -m tools.bench_files

.PHONY: bench-baseline bench-docs bench-chacha20 bench-ntt bench-generation bench-pipelining
.PHONY: bench-proofs

bench-baseline:
	@scripts/set-up test
	$(BENCH_FILES) baseline tests/bench/baseline.json

bench-chacha20:
	@scripts/set-up test
	PYTHONPATH=tests:examples/chacha20 .venv/bin/python -m tutorial.chacha20_rivals

bench-docs:
	@scripts/set-up test
	$(BENCH_FILES) docs docs/performance.md $(PARTS)

bench-generation:
	@scripts/set-up test
	PYTHONPATH=tests .venv/bin/python -m passes.scaling $(ARGS)

bench-pipelining:
	@scripts/set-up test
	PYTHONPATH=tests .venv/bin/python -m passes.pipelining_figures

bench-proofs:
	@scripts/set-up test
	PYTHONPATH=tests .venv/bin/python -m check.proof_times $(ARGS)

bench-ntt:
	@scripts/set-up test
	$(BENCH_FILES) ntt docs/reference/ntt.md
