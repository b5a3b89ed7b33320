#include "tenon/writer.h"

#include "tenon/json.h"

static void append_quoted(tenon_buffer *out, tenon_span text) {
    tenon_append_byte(out, '"');
    while (text.size > 0) {
        const uint8_t first = (uint8_t)text.data[0];
        const size_t width = tenon_utf8_width(text);
        const tenon_span character = tenon_span_take(&text, width > 0 ? width : 1);
        if (width == 0) {
            tenon_append_text(out, "\\ufffd");
        } else if (first < ' ') {
            tenon_append_text(out, "\\u00");
            tenon_append_hex(out, &first, 1);
        } else {
            if (first == '"' || first == '\\') tenon_append_byte(out, '\\');
            tenon_append(out, character);
        }
    }
    tenon_append_byte(out, '"');
}

static bool is_in_object(const tenon_writer *writer) {
    return (writer->nesting & 1U) != 0;
}

static void begin_value(tenon_writer *writer, const char *name) {
    const bool is_second_root = writer->depth == 0 && writer->follows_value;
    if (is_second_root || is_in_object(writer) != (name != NULL)) writer->is_misused = true;
    if (writer->follows_value) tenon_append_byte(&writer->out, ',');
    if (name) {
        append_quoted(&writer->out, tenon_span_of(name));
        tenon_append_byte(&writer->out, ':');
    }
    writer->follows_value = true;
}

static void begin_level(tenon_writer *writer, const char *name, bool is_object) {
    if (writer->depth == TENON_JSON_DEPTH) {
        writer->is_misused = true;
        return;
    }
    begin_value(writer, name);
    tenon_append_byte(&writer->out, is_object ? '{' : '[');
    writer->nesting = writer->nesting << 1 | is_object;
    writer->depth++;
    writer->follows_value = false;
}

tenon_writer tenon_writer_on(void *memory, size_t capacity) {
    return (tenon_writer){.out = tenon_buffer_on(memory, capacity)};
}

tenon_status tenon_writer_finish(tenon_writer *writer, tenon_span *json) {
    while (writer->depth > 0) tenon_put_end(writer);
    *json = (tenon_span){0};
    if (writer->is_misused || !writer->follows_value) return TENON_INVALID;
    if (writer->out.has_overflowed) return TENON_TOO_LARGE;
    *json = tenon_buffer_span(&writer->out);
    return TENON_OK;
}

void tenon_put_object(tenon_writer *writer, const char *name) {
    begin_level(writer, name, true);
}

void tenon_put_array(tenon_writer *writer, const char *name) {
    begin_level(writer, name, false);
}

void tenon_put_end(tenon_writer *writer) {
    if (writer->depth == 0) {
        writer->is_misused = true;
        return;
    }
    tenon_append_byte(&writer->out, is_in_object(writer) ? '}' : ']');
    writer->nesting >>= 1;
    writer->depth--;
    writer->follows_value = true;
}

void tenon_put_text(tenon_writer *writer, const char *name, const char *text) {
    if (text) {
        tenon_put_span(writer, name, tenon_span_of(text));
    } else {
        tenon_put_json(writer, name, tenon_span_of("null"));
    }
}

void tenon_put_span(tenon_writer *writer, const char *name, tenon_span text) {
    begin_value(writer, name);
    append_quoted(&writer->out, text);
}

void tenon_put_hex(tenon_writer *writer, const char *name, const uint8_t *bytes, size_t size) {
    begin_value(writer, name);
    tenon_append_byte(&writer->out, '"');
    tenon_append_hex(&writer->out, bytes, size);
    tenon_append_byte(&writer->out, '"');
}

void tenon_put_flag(tenon_writer *writer, const char *name, bool flag) {
    tenon_put_json(writer, name, tenon_span_of(flag ? "true" : "false"));
}

void tenon_put_integer(tenon_writer *writer, const char *name, int64_t integer) {
    tenon_put_decimal(writer, name, integer, 0);
}

void tenon_put_decimal(tenon_writer *writer, const char *name, int64_t scaled, uint8_t places) {
    char memory[20];
    tenon_buffer magnitude = tenon_buffer_on(memory, sizeof memory);
    tenon_append_number(&magnitude, scaled < 0 ? 0 - (uint64_t)scaled : (uint64_t)scaled);
    tenon_span digits = tenon_buffer_span(&magnitude);

    begin_value(writer, name);
    if (scaled < 0) tenon_append_byte(&writer->out, '-');
    const bool has_whole = digits.size > places;
    tenon_append(&writer->out,
                 has_whole ? tenon_span_take(&digits, digits.size - places) : tenon_span_of("0"));
    if (places > 0) tenon_append_byte(&writer->out, '.');
    for (size_t i = digits.size; i < places; i++) tenon_append_byte(&writer->out, '0');
    tenon_append(&writer->out, digits);
}

void tenon_put_json(tenon_writer *writer, const char *name, tenon_span json) {
    const tenon_json value = tenon_json_parse(json);
    if (tenon_json_type_of(value) == TENON_JSON_ABSENT) writer->is_misused = true;
    begin_value(writer, name);
    tenon_append(&writer->out, value.source);
}
