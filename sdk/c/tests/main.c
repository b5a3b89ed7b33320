#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail_check(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: it is not so that %s\n", file, line, condition);
    _Exit(1);
}

void announce(const char *test) {
    puts(test);
    fflush(stdout);
}

uint32_t random_below(uint32_t limit) {
    static uint64_t state = 7;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32) % limit;
}

void mutate(tenon_buffer *bytes) {
    static const char marks[] = "\"\\{}[],:-.eu0 \n";
    for (uint32_t left = 1 + random_below(3); left > 0 && bytes->size > 0; left--) {
        const size_t at = random_below((uint32_t)bytes->size);
        switch (random_below(7)) {
        case 0: bytes->size = at; break;
        case 1: memmove(bytes->data + at, bytes->data + at + 1, --bytes->size - at); break;
        case 2:
        case 3: bytes->data[at] = marks[random_below(sizeof marks)]; break;
        default: bytes->data[at] = (char)random_below(256);
        }
    }
}

tenon_span exact_copy(tenon_span bytes) {
    if (bytes.size == 0) return (tenon_span){0};
    char *copy = malloc(bytes.size);
    CHECK(copy);
    return (tenon_span){memcpy(copy, bytes.data, bytes.size), bytes.size};
}

void release(tenon_span copy) {
    free((void *)copy.data);
}

bool are_equal(tenon_span one, tenon_span other) {
    return one.size == other.size && (one.size == 0 || memcmp(one.data, other.data, one.size) == 0);
}

tenon_json json_of(const char *text) {
    return tenon_json_parse(tenon_span_of(text));
}

static char *lasting(size_t size) {
    static char memory[1 << 16];
    static size_t used;
    CHECK(size <= sizeof memory - used);
    used += size;
    return memory + used - size;
}

const char *text_at(tenon_json object, const char *name) {
    const tenon_json text = tenon_json_get(object, name);
    char *copy = lasting(text.source.size);
    CHECK(tenon_json_copy(text, copy, text.source.size));
    return copy;
}

tenon_span bytes_at(tenon_json object, const char *name) {
    const tenon_span hex = tenon_span_of(text_at(object, name));
    char *bytes = lasting(hex.size / 2);
    CHECK(tenon_span_unhex(hex, (uint8_t *)bytes, hex.size / 2));
    return (tenon_span){bytes, hex.size / 2};
}

int main(int count, char **arguments) {
    static char text[1 << 16];
    CHECK(count == 2);
    FILE *file = fopen(arguments[1], "rb");
    CHECK(file);
    const tenon_json vectors =
        tenon_json_parse((tenon_span){text, fread(text, 1, sizeof text, file)});
    fclose(file);
    CHECK(tenon_json_type_of(vectors) == TENON_JSON_OBJECT);

    test_json();
    test_frames(vectors);
    test_greeting(vectors);
    test_calls();
    test_device();
    test_updates(vectors);
    puts("All have passed.");
    return 0;
}
