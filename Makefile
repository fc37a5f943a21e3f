EXTENSION = mmnl
MMNL_VERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" mmnl.control)
PG_CONFIG ?= pg_config

# Objects go under BUILD. The numeric code is compiled without PostgreSQL's headers, so it cannot use them, and
# it serves every server version.
BUILD ?= build
OPTIMIZE ?= -O3 -DNDEBUG
PG_BUILD := $(BUILD)/pg$(shell $(PG_CONFIG) --version | sed 's/[^0-9]*\([0-9]*\).*/\1/')
CORE_OBJS := $(patsubst %.cpp,$(BUILD)/%.o,$(filter-out src/postgres/%,$(wildcard src/*/*.cpp)))
BINDING_OBJS := $(patsubst %.cpp,$(PG_BUILD)/%.o,$(wildcard src/postgres/*.cpp))

# Each binding declares its SQL beside its code. Types come first.
SQL_PARTS := src/postgres/types.sql $(filter-out %/types.sql,$(sort $(wildcard src/postgres/*.sql)))

MODULE_big = mmnl
OBJS = $(CORE_OBJS) $(BINDING_OBJS)
DATA_built = $(BUILD)/mmnl--$(MMNL_VERSION).sql
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --load-extension=mmnl --encoding=UTF8 --no-locale
COUNTED_ALLOCATORS := $(shell sed -n 's/^MMNL_WRAP.\([^,]*\),.*/-Wl,--wrap=\1/p' src/postgres/heap.cpp)
SHLIB_LINK = -lstdc++ -lm -pthread -Wl,-Bsymbolic $(COUNTED_ALLOCATORS)
EXTRA_CLEAN = $(BUILD)
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# Expected output must hold on a slow machine too.
installcheck: export PGOPTIONS += -c mmnl.progress_delay=-1

WARNINGS = -Wall -Wextra -Wshadow -Wno-psabi $(if $(WERROR),-Werror)
MMNL_CXXFLAGS = -std=c++20 $(OPTIMIZE) $(WARNINGS) -fPIC -pthread -fno-math-errno -fno-semantic-interposition \
	-fvisibility-inlines-hidden -Isrc $(patsubst -I%,-isystem %,$(shell pkg-config --cflags eigen3))
BINDING_CXXFLAGS = -isystem $(includedir_server) -D_GNU_SOURCE -fno-strict-aliasing -fwrapv

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(MMNL_CXXFLAGS) -MMD -MP -c $< -o $@

$(PG_BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) $(MMNL_CXXFLAGS) $(BINDING_CXXFLAGS) -MMD -MP -c $< -o $@

$(DATA_built): $(SQL_PARTS)
	@mkdir -p $(@D)
	cat $^ > $@

UNIT_OBJS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard test/unit/*.cpp))
SUPPORT_OBJS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard test/support/*.cpp))
$(UNIT_OBJS) $(SUPPORT_OBJS): MMNL_CXXFLAGS += -Itest
$(UNIT_OBJS): MMNL_CXXFLAGS += -O1

$(BUILD)/unit-tests: $(UNIT_OBJS) $(SUPPORT_OBJS) $(CORE_OBJS)
	$(CXX) $(OPTIMIZE) $^ -lgtest_main -lgtest -pthread -o $@

# The long statistical runs: one program for each file in test/studies.
$(BUILD)/studies/%: test/studies/%.cpp $(SUPPORT_OBJS) $(CORE_OBJS)
	@mkdir -p $(@D)
	$(CXX) $(MMNL_CXXFLAGS) -Itest -MMD -MP $(filter %.cpp %.o,$^) -o $@

-include $(OBJS:.o=.d) $(UNIT_OBJS:.o=.d) $(SUPPORT_OBJS:.o=.d) $(wildcard $(BUILD)/studies/*.d)
