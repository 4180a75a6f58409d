# The ways into other people's programs, and their lint. Include it after lib.mk.

include c_wrapper/nist/nist.mk c_wrapper/upstream/upstream.mk

LINKING_SOURCES := $(wildcard c_wrapper/nist/*.c c_wrapper/examples/vendoring/*.c \
                              c_wrapper/upstream/sign_once.c \
                              tests/c_wrapper/nist_programs/*.c)

.PHONY: lint-linking
lint-c: lint-linking

# eight_way.c needs upstream's headers, so its warnings are checked by the tests, which fetch them.
lint-linking: $(NIST_WRITE_API)
	$(CLANG_FORMAT) --dry-run --Werror $(LINKING_SOURCES) \
	    $(wildcard c_wrapper/nist/*.h c_wrapper/upstream/*.c c_wrapper/examples/vendoring/*.h)
	@mkdir -p $(BUILD)/lint
	@$(NIST_WRITE_API) SLH-DSA-SHA2-128f >$(BUILD)/lint/api.h
	@for compiler in $(LIB_LINT_COMPILERS); do \
	    for source in $(LINKING_SOURCES); do \
	        $$compiler $(LIB_FLAGS) -I$(BUILD)/lint -Ic_wrapper/nist -O2 -Werror -Wpedantic \
	            -Wshadow -Wvla -S $$source -o /dev/null || exit 1; \
	    done; \
	done
