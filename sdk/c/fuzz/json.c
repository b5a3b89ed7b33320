// Whatever is read can be written, and then reads the same.

#include "fuzz.h"

static char text_memory[1 << 14];
static char written_memory[6 * sizeof text_memory + 2];

static tenon_json reread(tenon_writer *writer) {
    tenon_span written;
    const tenon_status status = tenon_writer_finish(writer, &written);
    assert(status == TENON_OK);
    return tenon_json_parse(written);
}

static void check_text(tenon_json value) {
    static char again_memory[sizeof text_memory];
    tenon_buffer text = tenon_buffer_on(text_memory, sizeof text_memory);
    tenon_buffer again = tenon_buffer_on(again_memory, sizeof again_memory);
    const bool is_text = tenon_json_append(value, &text);
    assert(is_text == (tenon_json_type_of(value) == TENON_JSON_TEXT));

    tenon_writer writer = tenon_writer_on(written_memory, sizeof written_memory);
    tenon_put_span(&writer, NULL, tenon_buffer_span(&text));
    tenon_json_append(reread(&writer), &again);
    assert(are_equal(tenon_buffer_span(&text), tenon_buffer_span(&again)));

    char small[8];
    if (tenon_json_copy(value, small, sizeof small)) assert(tenon_json_is(value, small));
}

static void check_number(tenon_json value, uint8_t places) {
    int64_t scaled = 0;
    int64_t again = 0;
    if (!tenon_json_decimal(value, places, &scaled)) return;
    assert(tenon_json_type_of(value) == TENON_JSON_NUMBER);
    tenon_writer writer = tenon_writer_on(written_memory, sizeof written_memory);
    tenon_put_decimal(&writer, NULL, scaled, places);
    const bool is_read = tenon_json_decimal(reread(&writer), places, &again);
    assert(is_read && again == scaled);
    if (places == 0 && tenon_json_integer(value, &again)) assert(again == scaled);
}

static void check_value(tenon_json value) {
    assert(are_equal(tenon_json_parse(value.source).source, value.source));
    check_text(value);
    check_number(value, 0);
    check_number(value, 3);
    check_number(value, UINT8_MAX);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    if (size > sizeof text_memory) return 0;
    const tenon_span input = {data, size};
    for (tenon_json value = tenon_json_parse(input); value.source.size > 0;) {
        check_value(value);
        for (tenon_json item = {0}; tenon_json_next(value, &item);) check_value(item);
        value = tenon_json_get(value, "a");
    }

    // Any bytes at all are written as a text.
    tenon_writer writer = tenon_writer_on(written_memory, sizeof written_memory);
    tenon_put_span(&writer, NULL, input);
    const tenon_json text = reread(&writer);
    assert(tenon_json_type_of(text) == TENON_JSON_TEXT);
    return 0;
}
