# The Python package: the full runs of what `make test` samples. See docs/design/development.md.

OPENSSL_VERSION ?= 3.5
LIB_LINT_SOURCES += c_wrapper/python/native_build/glue.c
LIB_LINT_HEADERS += c_wrapper/python/native_build/glue.h

.PHONY: test-openssl test-installs test-huge-file

test-openssl: export LANESMITH_OPENSSL_VERSION := $(OPENSSL_VERSION)
test-openssl:
	@$(MAKE) pytest ARGS='tests/signing/against_openssl.py $(ARGS)'

test-installs: export LANESMITH_THOROUGH := 1
test-installs:
	@$(MAKE) pytest ARGS='tests/signing/test_installs.py $(ARGS)'

test-huge-file:
	@$(MAKE) pytest WORKERS=0 ARGS='tests/signing/huge_file.py -s $(ARGS)'
