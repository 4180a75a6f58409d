# Every path here is relative, so the checkout's location may contain spaces.

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

BIN := .venv/bin
FILE := README.md
FUZZ_SECONDS ?= 600
WORKERS ?= $(shell n=$$(nproc); echo $$((n < 2 ? 2 : n > 8 ? 8 : n)))
THOROUGH_TESTS := every_set memory secrets constant_time
SHELL_SCRIPTS = .ci/run c_wrapper/upstream/build c_wrapper/install/copy \
                $(shell grep -ls '^.!/usr/bin/env bash' scripts/*)

include c_wrapper/lib.mk c_wrapper/linking.mk c_wrapper/install/install.mk bench.mk
include c_wrapper/python/python.mk systems.mk variables.mk

.PHONY: help setup demo test lint pytest kernels clean distclean
.PHONY: test-linking test-thorough test-checker test-generator test-docs test-huge test-faults fuzz
.PHONY: test-browser report-picture figure-docs

help:
	@echo 'make demo       set up, generate a kernel, check it, and sign FILE=README.md with it'
	@echo 'make test       set up, lint, and run every test'
	@echo 'make lib        build liblanesmith.a for AArch64 and this host; needs no Python'
	@echo 'make install    install the C library; takes PREFIX and DESTDIR, as uninstall does'
	@echo 'make nist       build the NIST API for one instance: PARAMS=SLH-DSA-SHA2-128f'
	@echo 'make upstream   build the SPHINCS+ tree UPSTREAM=path with our kernel, for PARAMS=name'
	@echo 'make kernels    regenerate kernels/ from kernels/kernels.toml'
	@echo 'make setup      only install what the tests need'
	@echo 'make lint       only lint'
	@echo 'make pytest     only run the tests; ARGS="-k name" goes to pytest'
	@echo 'make test-vectors  run every test vector, the slow ones too'
	@echo 'make test-linking  test make nist and make upstream on every instance; slow'
	@echo 'make test-thorough run the memory, secrecy and bit-flip tests on every set; slow'
	@echo 'make test-checker  try lanesmith check on every mutant and edit; slow'
	@echo 'make test-generator  try the passes on more random dataflow; slow'
	@echo 'make test-docs     run every example of the manual; slow'
	@echo 'make test-huge     sign and verify a message over 4 GiB; slow'
	@echo 'make test-huge-file  measure the memory that signing a 5 GiB file takes; slow'
	@echo 'make test-installs install the wheel, the sdist and a git URL, and use each; slow'
	@echo 'make test-openssl  compare keys and signatures with OpenSSL; needs micromamba'
	@echo 'make test-debian   run the demo, the benchmark and make test in a new RELEASE=trixie; slow'
	@echo 'make test-oldest   run the tests on the oldest packages that pyproject.toml allows; slow'
	@echo 'make test-wheels   check that every package has a wheel for Debian 12 on AArch64'
	@echo 'make test-faults   put each known fault in, and see its test fail; slow'
	@echo 'make test-browser  install Chromium, and test the report page in it'
	@echo 'make report-picture  retake docs/report.png'
	@echo 'make figure-docs   rewrite the tables of docs/kernel-figures.md and docs/reference/core-files.md'
	@echo 'make fuzz          fuzz verification for FUZZ_SECONDS=600'
	@echo 'make bench-baseline  rewrite the instruction counts that the tests guard'
	@echo 'make bench-docs    rewrite the tables of docs/performance.md, and the run that reports show'
	@echo 'make bench-ntt  compare the NTT kernels with plain C, and rewrite the tables of docs/reference/ntt.md'
	@echo 'make bench-chacha20  model the ChaCha20 example beside NEON intrinsics'
	@echo 'make bench-generation  time lanesmith generate on kernels of growing size; slow'
	@echo 'make bench-proofs  prove 2,000 random kernels, and print the times; slow'
	@echo 'make bench-pipelining  print the modelled gain of --pipeline'
	@echo 'make clean      remove what was built'
	@echo 'make distclean  also remove .venv and the AArch64 Python'

setup:
	@scripts/set-up test

# Through the environment, so that the shell never parses the file's name.
demo: export DEMO_FILE := $(value FILE)
demo:
	@scripts/set-up demo
	@scripts/demo "$$DEMO_FILE"

test: lint pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	shellcheck --severity=warning $(SHELL_SCRIPTS)
	$(CLANG_FORMAT) --dry-run --Werror $(wildcard examples/*/*.c tests/tutorial/*.c)
	@$(MAKE) lint-c

# The libraries come from a second make, which starts only once the compilers are installed.
pytest: setup
	@$(MAKE) --silent --jobs 2 test-libs
	PATH="$$PWD/$(BIN):$$PATH" pytest --numprocesses $(WORKERS) --dist worksteal $(ARGS)

test-linking: export LANESMITH_ALL_LINKING := 1
test-linking:
	@$(MAKE) pytest ARGS='tests/c_wrapper/test_nist_api.py tests/c_wrapper/test_upstream.py'

test-thorough: export LANESMITH_THOROUGH := 1
test-thorough:
	@$(MAKE) pytest ARGS='$(THOROUGH_TESTS:%=tests/c_wrapper/test_%.py) $(ARGS)'

test-checker test-generator test-docs: export LANESMITH_THOROUGH := 1
test-checker:
	@$(MAKE) pytest ARGS='tests/check $(ARGS)'

test-generator:
	@$(MAKE) pytest ARGS='tests/passes $(ARGS)'

test-docs:
	@$(MAKE) pytest ARGS='tests/docs $(ARGS)'

test-huge:
	@$(MAKE) pytest ARGS='tests/c_wrapper/huge_messages.py $(ARGS)'

test-faults:
	@$(MAKE) pytest ARGS='tests/faults/injection.py $(ARGS)'

# A snap has a /tmp of its own, so the pages are written inside the checkout.
test-browser:
	@scripts/install-tools browser && scripts/make-venv && mkdir -p build/browser
	$(BIN)/pytest --basetemp build/browser/tests tests/report/in_browser.py $(ARGS)

figure-docs:
	@scripts/set-up test
	PYTHONPATH=tests $(BIN)/python -m kernels.figures
	PYTHONPATH=tests $(BIN)/python -m cores.llvm_comparison

report-picture:
	@scripts/install-tools browser && scripts/make-venv && mkdir -p build/browser
	PYTHONPATH=tests $(BIN)/python -m report.picture build/browser docs/report.png

fuzz: export LANESMITH_FUZZ_SECONDS := $(FUZZ_SECONDS)
fuzz:
	@$(MAKE) pytest WORKERS=0 ARGS='tests/c_wrapper/test_fuzz.py -s $(ARGS)'

kernels:
	@scripts/set-up python
	$(BIN)/lanesmith regenerate kernels/kernels.toml

clean:
	rm -rf build dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

distclean: clean
	rm -rf .venv .cache
