// Reads JSON where it lies, with no recursion. It takes RFC 8259 in UTF-8, and nothing else.

#ifndef TENON_JSON_H
#define TENON_JSON_H

#include "tenon/text.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_JSON_DEPTH = 32 };

// A value within a text that has been checked. Any function takes an absent one, or one of
// another type, so lookups can be chained.
typedef struct {
    tenon_span source;
} tenon_json;

typedef enum {
    TENON_JSON_ABSENT,
    TENON_JSON_NULL,
    TENON_JSON_FLAG,
    TENON_JSON_NUMBER,
    TENON_JSON_TEXT,
    TENON_JSON_ARRAY,
    TENON_JSON_OBJECT
} tenon_json_type;

// Absent unless all of `text` is one value, no deeper than TENON_JSON_DEPTH.
tenon_json tenon_json_parse(tenon_span text);
tenon_json_type tenon_json_type_of(tenon_json value);

// Of two members with one name, the first.
tenon_json tenon_json_get(tenon_json object, const char *name);
// Moves `item`, which begins zeroed, to the next of an array. Gives false after the last.
bool tenon_json_next(tenon_json array, tenon_json *item);

bool tenon_json_is_true(tenon_json value);
bool tenon_json_is(tenon_json value, const char *text);
// These give false for another type, and for what does not fit.
bool tenon_json_append(tenon_json text, tenon_buffer *buffer);
// As a C string, which is empty after a failure. A text that holds a NUL is one.
bool tenon_json_copy(tenon_json text, char *memory, size_t capacity);
// A whole number, also as `30.0` or `3e1`.
bool tenon_json_integer(tenon_json number, int64_t *integer);
// The number times 10 to the power of `places`, cut toward zero: 3.71 at 3 places is 3710.
bool tenon_json_decimal(tenon_json number, uint8_t places, int64_t *scaled);

#ifdef __cplusplus
}
#endif

#endif
