# Every target installs what it needs, outside the checkout, under CALVE_CACHE.
CALVE_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/calve
# QUICK=1 leaves all but the hot loops unoptimized, for a shorter edit-and-test cycle.
QUICK ?= 0
JOBS ?= $(shell nproc)
# Where `make wheel` puts the wheel.
DIST ?= dist

# An environment's folder is named after its specification, so that an edit gives a new one.
fingerprint = $(firstword $(shell cat $(1) | cksum))
BUILD_ENV := $(CALVE_CACHE)/build-$(call fingerprint,env/build.yml env/build-requirements.txt)
TEST_ENV := $(CALVE_CACHE)/test-$(call fingerprint,env/test.yml env/test-requirements.txt)
SERVERS_ENV := $(CALVE_CACHE)/servers-$(call fingerprint,env/servers.yml)

export CALVE_CACHE
export CALVE_SERVERS := $(SERVERS_ENV)
export CCACHE_DIR ?= $(CALVE_CACHE)/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := 1
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime

WITH_BUILD_ENV := PATH="$(BUILD_ENV)/bin:$$PATH"
WITH_TEST_ENV := PATH="$(TEST_ENV)/bin:$$PATH" JAVA_HOME="$(TEST_ENV)/lib/jvm"

.PHONY: all configure targets demo test unit-test model-test compat lint bench wheel wheel-test release-check clean
.NOTPARALLEL:

all: configure
	@$(WITH_BUILD_ENV) ninja -C build -j$(JOBS) -k0 calve

$(BUILD_ENV)/.ready:
	@scripts/create-env $(BUILD_ENV) env/build.yml env/build-requirements.txt

$(TEST_ENV)/.ready:
	@scripts/create-env $(TEST_ENV) env/test.yml env/test-requirements.txt

$(SERVERS_ENV)/.ready:
	@scripts/create-env $(SERVERS_ENV) env/servers.yml

configure: $(BUILD_ENV)/.ready
	@$(WITH_BUILD_ENV) scripts/configure build $(BUILD_ENV) -DCALVE_QUICK=$(QUICK)

# Builds single targets: make targets T="iceberg_test src/sql/all"
targets: configure
	@$(WITH_BUILD_ENV) ninja -C build -j$(JOBS) -k0 $(T)

demo: all
	@examples/demo.sh build/bin/calve

test: all unit-test $(TEST_ENV)/.ready $(SERVERS_ENV)/.ready
	$(WITH_TEST_ENV) pytest --numprocesses 2 --dist loadfile

unit-test: configure
	@$(WITH_BUILD_ENV) ninja -C build -j$(JOBS) unit_tests
	@$(WITH_BUILD_ENV) ctest --test-dir build -j$(JOBS) --output-on-failure

# Everything, or only FILES. clang-tidy skips the files that it has passed before.
lint: configure $(TEST_ENV)/.ready
	@$(WITH_BUILD_ENV) ninja -C build --quiet build.ninja
	$(WITH_TEST_ENV) python -m scripts.lint $(FILES)

# BENCH holds flags, such as "--parts loads tpch --scale 0.1". A missed target fails it at the end.
bench: all $(TEST_ENV)/.ready $(SERVERS_ENV)/.ready
	$(WITH_TEST_ENV) python -m bench.all $(BENCH)

# Ten times the input, against the targets for time and memory.
.PHONY: scaling
scaling: all $(TEST_ENV)/.ready
	$(WITH_TEST_ENV) python -m bench.scaling

wheel: all
	@"$(BUILD_ENV)/bin/python" -m scripts.wheel "$(DIST)"

# Installs the wheel, and the last commit through pip, in new virtual environments.
wheel-test: all $(TEST_ENV)/.ready $(SERVERS_ENV)/.ready
	$(WITH_TEST_ENV) CALVE_BUILD_ENV="$(BUILD_ENV)" pytest tests/wheel

# Longer random histories than `make test` has time for.
model-test: all $(TEST_ENV)/.ready
	$(WITH_TEST_ENV) CALVE_MODEL_SEEDS=5 CALVE_MODEL_STEPS=40 pytest tests/model

# The property tests, with ten times the seeds.
.PHONY: property-test
property-test: export CALVE_SEED_FACTOR ?= 10
property-test: all $(TEST_ENV)/.ready
	@$(WITH_BUILD_ENV) ninja -C build -j$(JOBS) formats_test iceberg_test
	build/tests/formats_test --gtest_filter='*AgreesWithAPlainReader*'
	build/tests/iceberg_test --gtest_filter='Pruning.NeverDrops*'
	$(WITH_TEST_ENV) pytest tests/sink/test_values.py::test_random_nested_rows_survive \
		tests/scan/test_scan_property.py

# Spark's own examples on Calve. The first run also asks Spark and Sail, and keeps their answers.
compat: all $(TEST_ENV)/.ready
	$(WITH_TEST_ENV) python -m tests.compat

include scripts/instrumented.mk

# The long forms of tests/reliability. They print the figures of docs/reliability.md.
.PHONY: fault-test soak signal-times
RELIABILITY := CALVE_RELIABILITY=full pytest --quiet --capture=no

fault-test soak signal-times: all $(TEST_ENV)/.ready $(SERVERS_ENV)/.ready
	@$(WITH_BUILD_ENV) ninja -C build --quiet disk_shim
	$(WITH_TEST_ENV) $(RELIABILITY_$@)

RELIABILITY_fault-test = $(RELIABILITY) tests/reliability/test_faults.py
RELIABILITY_soak = $(RELIABILITY) tests/reliability --ignore tests/reliability/test_faults.py
RELIABILITY_signal-times = CALVE_SIGNAL_SECONDS=1 $(RELIABILITY) \
	tests/reliability/test_signals.py -k "not any_call"

release-check: test lint compat model-test property-test wheel-test sanitize fuzz fault-test soak \
  scaling bench

clean:
	rm -rf build build-* dist
