// Bytes with a length, to read and to add to.

#ifndef TENON_TEXT_H
#define TENON_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Someone else's bytes, with no NUL at their end.
typedef struct {
    const char *data;
    size_t size;
} tenon_span;

// NULL gives an empty one.
tenon_span tenon_span_of(const char *text);
bool tenon_span_is(tenon_span span, const char *text);
// The same, whatever the case of ASCII's letters.
bool tenon_span_is_like(tenon_span span, const char *text);
bool tenon_span_has(tenon_span span, char byte);
tenon_span tenon_span_trim(tenon_span span);
// Takes up to `size` bytes off the start of `rest`.
tenon_span tenon_span_take(tenon_span *rest, size_t size);
// Takes what comes before the separator, or all. The separator is dropped.
tenon_span tenon_span_cut(tenon_span *rest, char separator);
// Decimal digits, and nothing else.
bool tenon_span_number(tenon_span span, uint32_t *number);
// Exactly `size` bytes, in hex.
bool tenon_span_unhex(tenon_span span, uint8_t *bytes, size_t size);
// The bytes of its first character, or 0 if that is not UTF-8.
size_t tenon_utf8_width(tenon_span span);

// What does not fit is left out, with all that follows it. So one check at the end is enough.
typedef struct {
    char *data;
    size_t capacity;
    size_t size;
    bool has_overflowed;
} tenon_buffer;

tenon_buffer tenon_buffer_on(void *memory, size_t capacity);
void tenon_buffer_clear(tenon_buffer *buffer);
tenon_span tenon_buffer_span(const tenon_buffer *buffer);
// Puts a NUL after its bytes. Gives NULL if they or that did not fit.
const char *tenon_buffer_text(tenon_buffer *buffer);

void tenon_append(tenon_buffer *buffer, tenon_span span);
void tenon_append_byte(tenon_buffer *buffer, unsigned byte);
void tenon_append_text(tenon_buffer *buffer, const char *text);
void tenon_append_number(tenon_buffer *buffer, uint64_t number);
void tenon_append_hex(tenon_buffer *buffer, const uint8_t *bytes, size_t size);
// Escaped as in a URL, but for its slashes.
void tenon_append_path(tenon_buffer *buffer, const char *path);

#ifdef __cplusplus
}
#endif

#endif
