// Whatever decodes can be encoded, and then decodes the same.

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    static char memory[TENON_LARGEST_FRAME];
    tenon_frame frame;
    tenon_frame again;
    if (tenon_frame_decode((tenon_span){data, size}, &frame) != TENON_OK) return 0;

    tenon_buffer message = tenon_buffer_on(memory, sizeof memory);
    tenon_status status = tenon_frame_encode(&frame, &message);
    assert(status == TENON_OK && message.size == tenon_frame_overhead(&frame) + frame.body.size);
    status = tenon_frame_decode(tenon_buffer_span(&message), &again);
    assert(status == TENON_OK && again.kind == frame.kind && again.is_last == frame.is_last);
    assert(again.id == frame.id && again.credit == frame.credit);
    assert(are_equal(again.line, frame.line) && are_equal(again.fields, frame.fields));
    assert(are_equal(again.body, frame.body));
    assert(!tenon_span_has(tenon_frame_field(&frame, "range"), '\n'));
    return 0;
}
