# Builds the C library with a C compiler alone. From the repository's root:
#
#     make -f c_wrapper/lib.mk lib
#
# Each target exists twice: under $(BUILD)/host for this machine, and under $(BUILD)/aarch64.

BUILD ?= build
KERNEL_DIR ?=
CFLAGS ?= -O2
CLANG_FORMAT ?= $(firstword $(wildcard .venv/bin/clang-format) clang-format)

LIB_HOST_IS_AARCH64 := $(filter aarch64-% arm64-%,$(shell $(CC) -dumpmachine 2>/dev/null))
AARCH64_CC ?= $(if $(LIB_HOST_IS_AARCH64),$(CC),aarch64-linux-gnu-gcc)
AARCH64_AR ?= $(if $(LIB_HOST_IS_AARCH64),$(AR),aarch64-linux-gnu-ar)
AARCH64_CFLAGS ?= $(CFLAGS)

LIB_SOURCES := $(sort $(wildcard c_wrapper/src/*/*.c))
# Each kernel is CORE/NAME here.
LIB_KERNELS := $(sort $(patsubst kernels/%.S,%,$(wildcard kernels/*/*.S)))
# A file in KERNEL_DIR replaces every core's file of that name; the rest are the committed ones.
lib_kernel_file = $(firstword $(wildcard $(KERNEL_DIR:%=%/$(notdir $(1)).S)) kernels/$(1).S)
# cortex-a72/sha256x4_words is linked as lanesmith_a72_sha256x4_words.
lib_kernel_name = $(foreach kernel,$(1),$(subst /,_,$(lastword $(subst -, ,$(kernel)))))
LIB_KERNEL_FILES := $(foreach kernel,$(LIB_KERNELS),$(call lib_kernel_file,$(kernel)))

ifneq ($(words $(BUILD)),1)
$(error BUILD must name a folder, without spaces, not "$(BUILD)")
endif
ifneq ($(value KERNEL_DIR),)
LIB_OWN_KERNELS := $(filter $(wildcard $(KERNEL_DIR:%=%/*.S)),$(LIB_KERNEL_FILES))
LIB_STRAY_KERNELS := $(filter-out $(LIB_OWN_KERNELS), \
                         $(wildcard $(KERNEL_DIR:%=%/*.[Ss]) $(KERNEL_DIR:%=%/*/*.[Ss])))
ifneq ($(words $(wildcard $(KERNEL_DIR:%=%/.))),$(words $(or $(KERNEL_DIR),nothing)))
$(error KERNEL_DIR must name a folder that exists, without spaces, not "$(value KERNEL_DIR)")
endif
ifneq ($(LIB_STRAY_KERNELS),)
$(warning warning: not used, since a kernel lies directly in KERNEL_DIR under the name of a file \
          in kernels/*/: $(LIB_STRAY_KERNELS))
endif
ifeq ($(LIB_OWN_KERNELS),)
$(error KERNEL_DIR "$(KERNEL_DIR)" holds no .S file with the name of one in kernels/*/)
endif
# Elsewhere the host's library has no kernels, and these goals build no other.
ifeq ($(LIB_HOST_IS_AARCH64)$(filter-out lib-host nist-host install,$(or $(MAKECMDGOALS),lib)),)
$(warning warning: KERNEL_DIR "$(KERNEL_DIR)" is not used, since $(CC) does not build for AArch64)
endif
endif

LIB_EXAMPLES := sign_file sign_many
# CPPFLAGS=-DLANESMITH_NO_THREADS builds for a system without pthreads.
LIB_THREADS := $(if $(findstring -DLANESMITH_NO_THREADS,$(CPPFLAGS) $(CFLAGS)),,-pthread)
LIB_FLAGS := -std=c11 -Wall -Wextra -fPIC -fvisibility=hidden $(LIB_THREADS) \
             -Ic_wrapper/include -Ic_wrapper/src
# One object without landing pads would turn branch protection off for the whole program.
LIB_AARCH64_FLAGS := -mbranch-protection=standard

.PHONY: lib lib-host test-libs test-vectors examples lint-c lib-force
lib: $(BUILD)/host/liblanesmith.a $(BUILD)/aarch64/liblanesmith.a
lib-host: $(BUILD)/host/liblanesmith.a
test-libs: $(BUILD)/host/liblanesmith.so $(BUILD)/aarch64/liblanesmith.so
examples: $(LIB_EXAMPLES:%=$(BUILD)/host/%) $(LIB_EXAMPLES:%=$(BUILD)/aarch64/%)

# `make test` samples the slow cases of the s sets; this runs them all. It needs `make setup`.
test-vectors:
	LANESMITH_ALL_VECTORS=1 BUILD=$(BUILD) .venv/bin/pytest --numprocesses auto --dist worksteal \
	    tests/c_wrapper/test_vectors.py $(ARGS)

lib_host_CC = $(CC)
lib_host_AR = $(AR)
lib_host_CFLAGS = $(if $(LIB_HOST_IS_AARCH64),$(LIB_AARCH64_FLAGS)) $(CFLAGS)
lib_host_KERNELS = $(if $(LIB_HOST_IS_AARCH64),$(LIB_KERNELS))
lib_host_PACKAGES = gcc libc6-dev

lib_aarch64_CC = $(AARCH64_CC)
lib_aarch64_AR = $(AARCH64_AR)
lib_aarch64_CFLAGS = $(LIB_AARCH64_FLAGS) $(AARCH64_CFLAGS)
lib_aarch64_KERNELS = $(LIB_KERNELS)
lib_aarch64_PACKAGES = gcc-aarch64-linux-gnu libc6-dev-arm64-cross

# The rules of one build; $(1) is host or aarch64.
define lib_rules
lib_$(1)_COMPILE = $$(lib_$(1)_CC) $$(LIB_FLAGS) $$(CPPFLAGS) $$(lib_$(1)_CFLAGS)
lib_$(1)_OBJECTS := $$(LIB_SOURCES:c_wrapper/%.c=$(BUILD)/$(1)/obj/%.o) \
                    $$(patsubst %,$(BUILD)/$(1)/obj/kernels/%.o, \
                                $$(call lib_kernel_name,$$(lib_$(1)_KERNELS)))
lib_$(1)_SETTINGS = $$(lib_$(1)_COMPILE) $$(LDFLAGS) $$(LIB_KERNEL_FILES) $$(LIB_SOURCES)

# Rewritten only when it differs, so that other flags or kernels rebuild everything.
$(BUILD)/$(1)/obj/settings: export LIB_SETTINGS = $$(lib_$(1)_SETTINGS)
$(BUILD)/$(1)/obj/settings: lib-force
	@command -v $$(firstword $$(lib_$(1)_CC)) >/dev/null || { \
	    echo "$$(firstword $$(lib_$(1)_CC)) is missing:" \
	         "sudo apt-get install $$(lib_$(1)_PACKAGES)" >&2; exit 1; }
	@mkdir -p $$(@D)
	@printf '%s\n' "$$$$LIB_SETTINGS" | cmp -s - $$@ || printf '%s\n' "$$$$LIB_SETTINGS" >$$@

$(BUILD)/$(1)/obj/%.o: c_wrapper/%.c $(BUILD)/$(1)/obj/settings
	@mkdir -p $$(@D)
	$$(lib_$(1)_COMPILE) -MMD -MP -c $$< -o $$@

$(BUILD)/$(1)/liblanesmith.a: $$(lib_$(1)_OBJECTS)
	@rm -f $$@
	$$(lib_$(1)_AR) rcs $$@ $$^

$(BUILD)/$(1)/liblanesmith.so: $$(lib_$(1)_OBJECTS)
	$$(lib_$(1)_CC) $$(lib_$(1)_CFLAGS) $$(LDFLAGS) $$(LIB_THREADS) -shared $$^ -o $$@

# Static, so that qemu needs no AArch64 libraries to run one.
$$(LIB_EXAMPLES:%=$(BUILD)/$(1)/%): $(BUILD)/$(1)/%: $(BUILD)/$(1)/obj/examples/%.o \
                                                     $(BUILD)/$(1)/liblanesmith.a
	$$(lib_$(1)_CC) $$(lib_$(1)_CFLAGS) $$(LDFLAGS) $$(LIB_THREADS) -static $$^ -o $$@

-include $$(lib_$(1)_OBJECTS:.o=.d) $$(LIB_EXAMPLES:%=$(BUILD)/$(1)/obj/examples/%.d)
endef

# Kernel $(2) of build $(1). It is an archive member by itself, so a program links only those it uses.
define lib_kernel_rule
$(BUILD)/$(1)/obj/kernels/$(call lib_kernel_name,$(2)).o: $(call lib_kernel_file,$(2)) \
                                                         $(BUILD)/$(1)/obj/settings
	@mkdir -p $$(@D)
	$$(lib_$(1)_CC) $$(lib_$(1)_CFLAGS) -DLANESMITH_SYMBOL=lanesmith_$(call lib_kernel_name,$(2)) \
	    -DLANESMITH_HIDDEN -c $$< -o $$@
endef

$(foreach machine,host aarch64,$(eval $(call lib_rules,$(machine))) \
    $(foreach kernel,$(LIB_KERNELS),$(eval $(call lib_kernel_rule,$(machine),$(kernel)))))

LIB_LINT_SOURCES := $(LIB_SOURCES) $(wildcard c_wrapper/examples/*.c tests/c_wrapper/programs/*.c)
LIB_LINT_HEADERS := $(wildcard c_wrapper/include/*.h c_wrapper/src/*/*.h tests/c_wrapper/programs/*.h)
LIB_LINT_COMPILERS := gcc clang \
    $(if $(LIB_HOST_IS_AARCH64),,aarch64-linux-gnu-gcc 'clang --target=aarch64-linux-gnu')

# Compiles in full, because some warnings come only from the optimiser.
lint-c:
	$(CLANG_FORMAT) --dry-run --Werror $(LIB_LINT_SOURCES) $(LIB_LINT_HEADERS)
	@for compiler in $(LIB_LINT_COMPILERS); do \
	    echo "$$compiler -Wall -Wextra -Werror"; \
	    echo $(LIB_LINT_SOURCES) | xargs -n 1 -P $(or $(WORKERS),1) $$compiler \
	        $(LIB_FLAGS) -O2 -Werror -Wpedantic -Wshadow -Wvla -S -o /dev/null || exit 1; \
	done
