# The builds with sanitizers, and the fuzz targets. Each has a folder of its own, beside build/.
.PHONY: sanitize sanitize-address sanitize-undefined sanitize-thread fuzz fuzz-targets

# Other tests to run, or pytest's flags: make sanitize-thread TESTS="tests/ingest -k rejects"
TESTS ?=
# Which fuzz targets to run, and for how much CPU time each.
FUZZ ?= csv sql avro puffin metadata
FUZZ_SECONDS ?= 600

define sanitize
	@$(WITH_BUILD_ENV) scripts/configure build-$(1) $(BUILD_ENV) -DCALVE_SANITIZE=$(2)
	@$(WITH_BUILD_ENV) ninja -C build-$(1) -j$(JOBS) -k0 calve unit_tests
	$(WITH_TEST_ENV) python -m tests.sanitizers.run build-$(1) $(JOBS) $(TESTS)
endef

sanitize: sanitize-address sanitize-thread

# These two share a build.
sanitize-undefined: sanitize-address
sanitize-address: $(BUILD_ENV)/.ready $(TEST_ENV)/.ready $(SERVERS_ENV)/.ready
	$(call sanitize,address,address$(COMMA)undefined)

sanitize-thread: $(BUILD_ENV)/.ready $(TEST_ENV)/.ready $(SERVERS_ENV)/.ready
	$(call sanitize,thread,thread)

COMMA := ,
TRIPLE := x86_64-conda-linux-gnu

# libFuzzer comes with Clang, which is given GCC's library.
fuzz-targets: $(BUILD_ENV)/.ready $(TEST_ENV)/.ready
	@$(WITH_BUILD_ENV) scripts/configure build-fuzz $(BUILD_ENV) \
	  -DCALVE_SANITIZE=fuzzer-no-link,address,undefined \
	  -DCMAKE_CXX_COMPILER=$(TEST_ENV)/bin/clang++-22 \
	  -DCMAKE_CXX_COMPILER_TARGET=$(TRIPLE) \
	  -DCMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN=$(BUILD_ENV) \
	  -DCMAKE_SYSROOT_COMPILE=$(BUILD_ENV)/$(TRIPLE)/sysroot \
	  -DCMAKE_SYSROOT_LINK=$(BUILD_ENV)/$(TRIPLE)/sysroot
	@$(WITH_BUILD_ENV) ninja -C build-fuzz -j$(JOBS) -k0 $(FUZZ:%=fuzz_%)

fuzz: all fuzz-targets $(SERVERS_ENV)/.ready
	$(WITH_TEST_ENV) python -m tests.fuzz.run --seconds $(FUZZ_SECONDS) $(FUZZ)
