// Writes JSON. The first fault is kept until the end, so nothing before that needs a check.

#ifndef TENON_WRITER_H
#define TENON_WRITER_H

#include "tenon/status.h"
#include "tenon/text.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    tenon_buffer out;
    // A bit for each open level, the innermost lowest. It is set for an object.
    uint32_t nesting;
    uint8_t depth;
    bool follows_value;
    bool is_misused;
} tenon_writer;

tenon_writer tenon_writer_on(void *memory, size_t capacity);
// Ends all that is open. TENON_INVALID means that what was put does not make one value.
tenon_status tenon_writer_finish(tenon_writer *writer, tenon_span *json);

// `name` is the member's within an object, and NULL anywhere else.
void tenon_put_object(tenon_writer *writer, const char *name);
void tenon_put_array(tenon_writer *writer, const char *name);
void tenon_put_end(tenon_writer *writer);

// NULL gives `null`. A byte that is not UTF-8 becomes U+FFFD.
void tenon_put_text(tenon_writer *writer, const char *name, const char *text);
void tenon_put_span(tenon_writer *writer, const char *name, tenon_span text);
void tenon_put_hex(tenon_writer *writer, const char *name, const uint8_t *bytes, size_t size);
void tenon_put_flag(tenon_writer *writer, const char *name, bool flag);
void tenon_put_integer(tenon_writer *writer, const char *name, int64_t integer);
// 3710 at 3 places is 3.710.
void tenon_put_decimal(tenon_writer *writer, const char *name, int64_t scaled, uint8_t places);
// A value that is JSON already, which is checked.
void tenon_put_json(tenon_writer *writer, const char *name, tenon_span json);

#ifdef __cplusplus
}
#endif

#endif
