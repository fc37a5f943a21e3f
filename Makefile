EXTENSION = mmnl
MMNL_VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" mmnl.control)
PG_CONFIG ?= pg_config

# Objects go under BUILD. The numeric code is compiled without PostgreSQL's headers, so it cannot use them, and
# it serves every server version.
BUILD ?= build
OPTIMIZE ?= -O3 -DNDEBUG
PG_BUILD := $(BUILD)/pg$(shell $(PG_CONFIG) --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')

# $(call objects,FOLDERS,DESTINATION). Folders that match a pattern in UNITY are each compiled as one unit, which
# is quicker from cold and slower after an edit.
objects = $(foreach folder,$(wildcard $1),$(if $(filter $(UNITY),$(folder)),$2/$(folder).unit.o,\
	$(patsubst %.cpp,$2/%.o,$(sort $(wildcard $(folder)/*.cpp)))))
CORE_OBJS := $(call objects,$(filter-out src/postgres,$(sort $(wildcard src/*))),$(BUILD))
BINDING_OBJS := $(call objects,src/postgres/*,$(PG_BUILD))
SUPPORT_OBJS := $(call objects,test/support,$(BUILD))
UNIT_OBJS := $(call objects,test/unit,$(BUILD))

# Each binding declares its SQL beside its code. Types come first.
SQL_PARTS := src/postgres/functions/types.sql $(filter-out %/types.sql,$(sort $(wildcard src/postgres/functions/*.sql)))

MODULE_big = mmnl
OBJS = $(CORE_OBJS) $(BINDING_OBJS)
CREATE_SCRIPT = $(BUILD)/mmnl--$(MMNL_VERSION).sql
UPGRADE_SCRIPTS = $(patsubst upgrades/%,$(BUILD)/%,$(wildcard upgrades/*.sql))
DATA_built = $(CREATE_SCRIPT) $(UPGRADE_SCRIPTS)
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=mmnl --encoding=UTF8 --no-locale
COUNTED_ALLOCATORS := $(shell sed -n 's/^MMNL_WRAP.\([^,]*\),.*/-Wl,--wrap=\1/p' src/postgres/glue/heap.cpp)
EXPORT_MAP = src/postgres/glue/exports.map
SHLIB_LINK = -pthread -Wl,--version-script=$(EXPORT_MAP) $(COUNTED_ALLOCATORS)
EXTRA_CLEAN = $(BUILD)
override with_llvm = no

# PGXS names the compiler that built the server, which this machine may not have. Keep make's own for both
# compiling and linking.
override CXX := $(CXX)
override COMPILER = $(CXX)

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# Expected output must hold on a slow machine too.
installcheck: export PGOPTIONS += -c mmnl.progress_delay=-1

WARNINGS = -Wall -Wextra -Wshadow -Wno-psabi $(if $(WERROR),-Werror)
MMNL_CXXFLAGS = -std=c++20 $(OPTIMIZE) $(WARNINGS) -fPIC -pthread -fno-math-errno -fno-semantic-interposition \
	-fvisibility-inlines-hidden -Isrc $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3))
BINDING_CXXFLAGS = -isystem $(includedir_server) -idirafter src/postgres/glue/missing -D_GNU_SOURCE -fno-strict-aliasing -fwrapv
$(BINDING_OBJS): MMNL_CXXFLAGS += $(BINDING_CXXFLAGS)
$(UNIT_OBJS) $(SUPPORT_OBJS): MMNL_CXXFLAGS += -Itest
$(UNIT_OBJS): MMNL_CXXFLAGS += -O1

define compile
@mkdir -p $(@D)
$(CXX) $(MMNL_CXXFLAGS) -MMD -MP -c $1 -o $@
endef
as_one_unit = -Wno-subobject-linkage $(addprefix -include ,$(sort $(wildcard $1/*.cpp))) -x c++ /dev/null

$(BUILD)/%.o: %.cpp
	$(call compile,$<)
$(PG_BUILD)/%.o: %.cpp
	$(call compile,$<)
$(BUILD)/%.unit.o: %/.
	$(call compile,$(call as_one_unit,$*))
$(PG_BUILD)/%.unit.o: %/.
	$(call compile,$(call as_one_unit,$*))

# There is one library for all servers and builds, so link it again whenever the last link was for another.
$(shlib): build/last-link $(EXPORT_MAP)
build/last-link: FORCE
	@mkdir -p $(@D)
	@echo '$(pkglibdir) $(OBJS)' | cmp -s - $@ || echo '$(pkglibdir) $(OBJS)' > $@

$(CREATE_SCRIPT): $(SQL_PARTS)
	@mkdir -p $(@D)
	cat $^ > $@

$(UPGRADE_SCRIPTS): $(BUILD)/%: upgrades/% $(SQL_PARTS)
	@mkdir -p $(@D)
	awk '$$1 != "\\include" { print; next } system("cat src/postgres/functions/" $$2) { exit 1 }' $< > $@

$(BUILD)/unit-tests: $(UNIT_OBJS) $(SUPPORT_OBJS) $(CORE_OBJS)
	$(CXX) $(OPTIMIZE) $^ -lgtest_main -lgtest -pthread -o $@

# The long statistical runs: one program for each file in test/studies.
define compile_program
@mkdir -p $(@D)
$(CXX) $(MMNL_CXXFLAGS) -Itest -MMD -MP $(filter %.cpp %.o,$^) -o $@
endef
$(BUILD)/studies/%: test/studies/%.cpp $(SUPPORT_OBJS) $(CORE_OBJS)
	$(compile_program)
$(BUILD)/bench/%: bench/%.cpp $(SUPPORT_OBJS) $(CORE_OBJS)
	$(compile_program)

# For scripts/fuzz, which chooses the compiler and its flags.
FUZZ_OBJS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard test/fuzz/*.cpp))
$(FUZZ_OBJS): MMNL_CXXFLAGS += -Itest
$(BUILD)/%_fuzzer: $(BUILD)/test/fuzz/%_fuzzer.o $(BUILD)/test/fuzz/harness.o $(CORE_OBJS)
	$(CXX) $(OPTIMIZE) -fsanitize=fuzzer $^ -pthread -o $@

# The last commit, as PGXN takes it.
RELEASE = mmnl-$(MMNL_VERSION)
dist:
	grep --quiet '^  "version": "$(MMNL_VERSION)"' META.json
	grep --quiet --fixed-strings 'mmnl ($(MMNL_VERSION))' debian/changelog
	@mkdir -p $(BUILD)
	git archive --prefix $(RELEASE)/ --output $(BUILD)/$(RELEASE).zip HEAD

# A package of that archive for each PostgreSQL version that the distribution supports.
deb: dist
	rm -rf $(BUILD)/deb
	unzip -q $(BUILD)/$(RELEASE).zip -d $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && unset BUILD MAKEFLAGS && pg_buildext updatecontrol && \
		dpkg-buildpackage --build=binary --no-sign

bench: all
	bench/run

# For scripts/lint. With -Werror, clang-tidy would also report warnings inside PostgreSQL's macros.
print-flags:
	@echo $(filter-out -Werror,$(MMNL_CXXFLAGS)) $(BINDING_CXXFLAGS) -Itest

.PHONY: dist deb bench print-flags FORCE

-include $(patsubst %.o,%.d,$(OBJS) $(UNIT_OBJS) $(SUPPORT_OBJS) $(FUZZ_OBJS))
-include $(wildcard $(BUILD)/studies/*.d $(BUILD)/bench/*.d)
