# The shared library inside the Python package. library.py runs this from the repository's root.

include c_wrapper/lib.mk

$(BUILD)/python.so: $(lib_host_OBJECTS) $(BUILD)/host/obj/python/native_build/glue.o
	$(CC) $(lib_host_CFLAGS) $(LDFLAGS) $(LIB_THREADS) -shared $^ -o $@
