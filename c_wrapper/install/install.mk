# `make install` and `make uninstall`. Include it after lib.mk.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

# Programs that were linked against any release keep working, so this number stays.
INSTALL_ABI := 0
INSTALL_VERSION := $(shell sed -n 's/^version = "\(.*\)"$$/\1/p' pyproject.toml)
ifeq ($(findstring -apple-,$(shell $(CC) -dumpmachine 2>/dev/null)),)
INSTALL_LINK := liblanesmith.so
INSTALL_SONAME := liblanesmith.so.$(INSTALL_ABI)
INSTALL_SHARED := liblanesmith.so.$(INSTALL_VERSION)
INSTALL_LDFLAGS := -shared -Wl,-soname,$(INSTALL_SONAME),-z,defs,-z,relro,-z,now
else
INSTALL_LINK := liblanesmith.dylib
INSTALL_SONAME := liblanesmith.$(INSTALL_ABI).dylib
INSTALL_SHARED := liblanesmith.$(INSTALL_VERSION).dylib
INSTALL_LDFLAGS := -dynamiclib -install_name @rpath/$(INSTALL_SONAME) \
                   -current_version $(INSTALL_VERSION)
endif

$(BUILD)/host/$(INSTALL_SHARED): $(lib_host_OBJECTS)
	$(CC) $(lib_host_CFLAGS) $(LDFLAGS) $(LIB_THREADS) $(INSTALL_LDFLAGS) $^ -o $@

.PHONY: install uninstall
install: $(BUILD)/host/liblanesmith.a $(BUILD)/host/$(INSTALL_SHARED)

# Through the environment, so that the shell never parses a folder's name.
install uninstall: export INSTALL_PREFIX = $(PREFIX)
install uninstall: export INSTALL_LIBDIR = $(LIBDIR)
install uninstall: export INSTALL_INCLUDEDIR = $(INCLUDEDIR)
install uninstall: export INSTALL_DESTDIR = $(DESTDIR)
install uninstall:
	@c_wrapper/install/copy $@ $(BUILD)/host $(INSTALL_VERSION) \
	    $(INSTALL_SHARED) $(INSTALL_SONAME) $(INSTALL_LINK) '$(LIB_THREADS)'
