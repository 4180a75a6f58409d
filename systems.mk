# Tests on other systems and versions than this checkout's. See docs/design/development.md.

RELEASE ?= trixie

.PHONY: test-debian test-oldest test-wheels

# Through the environment, so that only the make at the far end parses them.
test-debian: export PYTEST_ARGUMENTS := $(value ARGS)
test-debian:
	@scripts/set-up demo
	scripts/fresh-system '$(RELEASE)' sh -ec \
	    'make demo; .venv/bin/lanesmith bench; make test WORKERS=$(WORKERS) ARGS="$$0"' \
	    "$$PYTEST_ARGUMENTS"

test-oldest: setup
	$(BIN)/python scripts/dependencies.py install-oldest build/oldest
	@$(MAKE) pytest BIN=build/oldest/bin

test-wheels:
	@scripts/set-up python
	$(BIN)/python scripts/dependencies.py find-wheels
