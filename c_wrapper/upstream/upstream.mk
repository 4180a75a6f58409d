# Builds an upstream SPHINCS+ tree with our kernel. Include it after lib.mk.

UPSTREAM_CFLAGS ?= -O3

.PHONY: upstream

# Through the environment, so that the shell never parses the tree's path.
upstream: export SPX_TREE = $(value UPSTREAM)
upstream: export SPX_INSTANCE = $(value PARAMS)
upstream: export SPX_BUILD = $(BUILD)
upstream: export SPX_KERNEL = $(call lib_kernel_file,cortex-a72/sha256x4_blocks)
upstream: export SPX_CC = $(AARCH64_CC)
upstream: export SPX_AR = $(AARCH64_AR)
upstream: export SPX_CFLAGS = $(UPSTREAM_CFLAGS)
upstream:
	$(if $(filter-out $(SPX_KERNEL),$(LIB_OWN_KERNELS)),$(warning warning: not used, since \
	    upstream takes only sha256x4_blocks.S: $(filter-out $(SPX_KERNEL),$(LIB_OWN_KERNELS))))
	@c_wrapper/upstream/build
