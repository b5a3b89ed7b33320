BUILD ?= build
CFLAGS ?= -Os
CLANG ?= clang
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
VECTORS ?= ../../docs/peer-vectors.json
# A folder of programs that use the library and the Linux port. Its files are built and linted too.
RUNNERS ?=

STRICT := -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Werror -Iinclude
HOSTED := -Ilinux -D_POSIX_C_SOURCE=200809L
SANITIZED := -g -fsanitize=address,undefined -fno-sanitize-recover=all

LIBRARY := $(wildcard src/*.c)
PORT := $(filter-out linux/lamp.c,$(wildcard linux/*.c))
TESTS := $(wildcard tests/*.c)
FUZZERS := $(wildcard fuzz/*.c)
HEADERS := $(wildcard include/*.h include/tenon/*.h src/*.h linux/*.h tests/*.h fuzz/*.h)
RUNNER_FILES := $(if $(RUNNERS),$(wildcard $(RUNNERS)/*.[ch]))
SOURCES := $(LIBRARY) $(wildcard linux/*.c) $(TESTS) $(FUZZERS) $(filter %.c,$(RUNNER_FILES))

checked = $(patsubst %.c,$(BUILD)/checked/%.o,$(1))
fuzzed = $(patsubst %.c,$(BUILD)/fuzzed/%.o,$(1))

.PHONY: all test footprint lint format
all: $(BUILD)/libtenon.a $(BUILD)/lamp

$(BUILD)/src/%.o: src/%.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(STRICT) $(CFLAGS) -c $< -o $@

$(BUILD)/libtenon.a: $(LIBRARY:%.c=$(BUILD)/%.o)
	$(AR) rcs $@ $^

$(BUILD)/lamp: linux/lamp.c $(PORT) $(BUILD)/libtenon.a
	$(CC) $(STRICT) $(HOSTED) $(CFLAGS) $^ -lcrypto -o $@

$(BUILD)/checked/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(STRICT) $(HOSTED) $(SANITIZED) -c $< -o $@

$(BUILD)/checked/unit: $(call checked,$(TESTS) $(LIBRARY) $(PORT))
	$(CC) $(SANITIZED) $^ -lcrypto -o $@

$(BUILD)/checked/lamp: $(call checked,linux/lamp.c $(LIBRARY) $(PORT))
	$(CC) $(SANITIZED) $^ -lcrypto -o $@

$(BUILD)/checked/runner: $(RUNNER_FILES) $(call checked,$(LIBRARY) $(PORT))
	$(CC) $(STRICT) $(HOSTED) $(SANITIZED) $(filter-out %.h,$^) -lcrypto -o $@

test: $(BUILD)/checked/unit
	$< $(VECTORS)

$(BUILD)/fuzzed/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CLANG) $(STRICT) $(HOSTED) $(SANITIZED) -O1 -fsanitize=fuzzer-no-link -c $< -o $@

$(FUZZERS:%.c=$(BUILD)/%): $(BUILD)/%: $(BUILD)/fuzzed/%.o $(call fuzzed,$(LIBRARY) $(PORT))
	@mkdir -p $(@D)
	$(CLANG) $(SANITIZED) -fsanitize=fuzzer $^ -lcrypto -o $@

# As for firmware: at a fixed address, and with none of a distribution's run-time checks.
$(BUILD)/footprint.o: $(LIBRARY) $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(STRICT) -Os -fno-pic -fno-stack-protector -U_FORTIFY_SOURCE \
		-fno-asynchronous-unwind-tables -nostdlib -r $(LIBRARY) -o $@

footprint: $(BUILD)/footprint.o
	sh tests/footprint.sh $<

lint:
	$(CLANG_FORMAT) --style=file:.clang-format --dry-run --Werror $(sort $(SOURCES) $(HEADERS) $(RUNNER_FILES))
	$(CLANG_TIDY) --config-file=.clang-tidy --quiet $(SOURCES) -- $(STRICT) $(HOSTED)

format:
	$(CLANG_FORMAT) --style=file:.clang-format -i $(sort $(SOURCES) $(HEADERS) $(RUNNER_FILES))
