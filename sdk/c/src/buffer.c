#include "tenon/text.h"

#include <string.h>

tenon_buffer tenon_buffer_on(void *memory, size_t capacity) {
    return (tenon_buffer){.data = memory, .capacity = capacity};
}

void tenon_buffer_clear(tenon_buffer *buffer) {
    buffer->size = 0;
    buffer->has_overflowed = false;
}

tenon_span tenon_buffer_span(const tenon_buffer *buffer) {
    return (tenon_span){buffer->data, buffer->size};
}

const char *tenon_buffer_text(tenon_buffer *buffer) {
    if (buffer->has_overflowed || buffer->size == buffer->capacity) return NULL;
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void tenon_append(tenon_buffer *buffer, tenon_span span) {
    if (span.size > buffer->capacity - buffer->size) buffer->has_overflowed = true;
    if (buffer->has_overflowed || span.size == 0) return;
    memcpy(buffer->data + buffer->size, span.data, span.size);
    buffer->size += span.size;
}

void tenon_append_byte(tenon_buffer *buffer, unsigned byte) {
    const uint8_t lowest = (uint8_t)byte;
    tenon_append(buffer, (tenon_span){(const char *)&lowest, 1});
}

void tenon_append_text(tenon_buffer *buffer, const char *text) {
    tenon_append(buffer, tenon_span_of(text));
}

void tenon_append_number(tenon_buffer *buffer, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    tenon_append(buffer, (tenon_span){digits + start, sizeof digits - start});
}

void tenon_append_hex(tenon_buffer *buffer, const uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        const char pair[] = {digits[bytes[i] / 16], digits[bytes[i] % 16]};
        tenon_append(buffer, (tenon_span){pair, sizeof pair});
    }
}

static bool is_plain_in_path(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || tenon_span_has(tenon_span_of("-._~/"), byte);
}

void tenon_append_path(tenon_buffer *buffer, const char *path) {
    for (; *path; path++) {
        if (is_plain_in_path(*path)) {
            tenon_append(buffer, (tenon_span){path, 1});
        } else {
            tenon_append_byte(buffer, '%');
            tenon_append_hex(buffer, (const uint8_t *)path, 1);
        }
    }
}
