# NIST's signature API for the instance PARAMS. Include it after lib.mk.

NIST_DIR = $(BUILD)/nist/$(PARAMS)
NIST_WRITE_API := $(BUILD)/host/write_nist_api

.PHONY: nist nist-host nist-aarch64 nist-headers
nist: nist-host nist-aarch64

$(NIST_WRITE_API): c_wrapper/nist/write_api.c $(BUILD)/host/liblanesmith.a
	$(lib_host_COMPILE) $(LDFLAGS) $^ -o $@

# The name is checked before it becomes part of a path.
nist-headers: export NIST_INSTANCE = $(value PARAMS)
nist-headers: $(NIST_WRITE_API)
	@$(NIST_WRITE_API) "$$NIST_INSTANCE" >/dev/null
	@mkdir -p $(NIST_DIR)
	$(NIST_WRITE_API) $(PARAMS) >$(NIST_DIR)/api.h
	cp c_wrapper/nist/crypto_sign.h $(NIST_DIR)

# The whole library and one more object, so that a program names one archive.
nist-host nist-aarch64: nist-%: nist-headers $(BUILD)/%/liblanesmith.a
	@mkdir -p $(NIST_DIR)/$*
	$(lib_$*_COMPILE) -I$(NIST_DIR) -c c_wrapper/nist/crypto_sign.c -o $(NIST_DIR)/$*/crypto_sign.o
	cp $(BUILD)/$*/liblanesmith.a $(NIST_DIR)/$*/liblanesmith_nist.a
	$(lib_$*_AR) rs $(NIST_DIR)/$*/liblanesmith_nist.a $(NIST_DIR)/$*/crypto_sign.o
