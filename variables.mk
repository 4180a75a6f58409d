# make takes any variable without a word. This warns of a file or folder that is named on the
# command line and would be ignored: because the variable is misspelt, or belongs to another target.

goals := $(or $(MAKECMDGOALS),help)
own_build_goals := help setup demo kernels clean distclean figure-docs report-picture bench-% \
                   test-browser test-debian test-oldest test-wheels

# For each variable, the goals of this run that read it. Packagers give `make lib` the install's too.
readers_FILE := $(filter demo,$(goals))
readers_UPSTREAM := $(filter upstream,$(goals))
readers_BUILD := $(filter-out $(own_build_goals),$(goals))
readers_KERNEL_DIR := $(readers_BUILD) $(filter bench-%,$(goals))
$(foreach name,PREFIX LIBDIR INCLUDEDIR DESTDIR, \
    $(eval readers_$(name) := $(filter install uninstall lib lib-host,$(goals))))

# Whatever reads these reports a wrong one itself.
other_variables := %CC %AR %FLAGS %PATH ARGS BIN CLANG_FORMAT HOME MAKE% PARAMS PYTHON RELEASE \
                   SHELL TMPDIR LANESMITH_% PIP_% QEMU_% SSL_% XDG_%

given_variables := $(foreach name,$(.VARIABLES),$(if $(findstring command,$(origin $(name))),$(name)))
# Not a number or a switch.
names_a_path = $(or $(findstring /,$(value $(1))),$(filter %DIR %dir,$(1)), \
                    $(if $(value $(1)),$(wildcard $(value $(1)))))

ifeq ($(MAKELEVEL),0)
$(foreach name,$(filter-out $(other_variables) -%,$(given_variables)), \
    $(if $(filter undefined,$(origin readers_$(name))), \
        $(if $(call names_a_path,$(name)), \
            $(warning warning: $(name)=$(value $(name)) is ignored: there is no such variable)), \
        $(if $(strip $(readers_$(name))),, \
            $(warning warning: $(name)=$(value $(name)) is ignored by make $(goals)))))
endif
