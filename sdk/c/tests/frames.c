#include "check.h"

static uint32_t number_at(tenon_json object, const char *name) {
    int64_t number = 0;
    tenon_json_integer(tenon_json_get(object, name), &number);
    return (uint32_t)number;
}

static void check_head(const tenon_frame *frame, tenon_json head) {
    CHECK(tenon_span_is(frame->line, text_at(head, "line")));
    for (tenon_json field = {0}; tenon_json_next(tenon_json_get(head, "fields"), &field);) {
        char name[64];
        char value[64];
        tenon_json part = {0};
        CHECK(tenon_json_next(field, &part) && tenon_json_copy(part, name, sizeof name));
        CHECK(tenon_json_next(field, &part) && tenon_json_copy(part, value, sizeof value));
        CHECK(tenon_span_is(tenon_frame_field(frame, name), value));
    }
    CHECK(tenon_frame_field(frame, "absent").data == NULL);
}

static tenon_frame decoded_as_meant(tenon_json vector) {
    static const char *const kinds[] = {
        "other", "call", "reply", "data", "cancel", "credit", "event", "note", "audio",
    };
    const tenon_json meant = tenon_json_get(vector, "frame");
    tenon_frame frame;
    CHECK(tenon_frame_decode(bytes_at(vector, "hex"), &frame) == TENON_OK);
    CHECK(tenon_json_is(tenon_json_get(meant, "kind"), kinds[frame.kind]));
    const bool is_audio = frame.kind == TENON_FRAME_AUDIO;
    CHECK(frame.id == number_at(meant, is_audio ? "sequence" : "id"));
    CHECK(frame.credit == number_at(meant, "bytes"));
    CHECK(frame.is_last == tenon_json_is_true(tenon_json_get(meant, "last")));
    if (tenon_json_get(meant, "head").source.size) {
        check_head(&frame, tenon_json_get(meant, "head"));
    }
    if (tenon_json_get(meant, "body").source.size) {
        CHECK(tenon_span_is(frame.body, text_at(meant, "body")));
    }
    if (is_audio) CHECK(are_equal(frame.body, bytes_at(meant, "sound")));
    return frame;
}

static void frames_go_both_ways(tenon_json vectors) {
    size_t count = 0;
    for (tenon_json vector = {0}; tenon_json_next(vectors, &vector); count++) {
        const tenon_frame frame = decoded_as_meant(vector);
        char memory[256];
        tenon_buffer message = tenon_buffer_on(memory, sizeof memory);
        CHECK(tenon_frame_encode(&frame, &message) == TENON_OK);
        CHECK(are_equal(tenon_buffer_span(&message), bytes_at(vector, "hex")));
        CHECK(message.size == tenon_frame_overhead(&frame) + frame.body.size);
    }
    CHECK(count > 0);
}

static void looser_frames_are_read(tenon_json vectors) {
    size_t count = 0;
    for (tenon_json vector = {0}; tenon_json_next(vectors, &vector); count++) {
        decoded_as_meant(vector);
    }
    CHECK(count > 0);
}

static void malformed_frames_are_refused(tenon_json vectors) {
    size_t count = 0;
    for (tenon_json vector = {0}; tenon_json_next(vectors, &vector); count++) {
        tenon_frame frame;
        CHECK(tenon_frame_decode(bytes_at(vector, "hex"), &frame) == TENON_MALFORMED);
    }
    CHECK(count > 0);
}

static bool comes_back(const tenon_frame *frame) {
    char memory[256];
    tenon_buffer message = tenon_buffer_on(memory, sizeof memory);
    tenon_frame again;
    return tenon_frame_encode(frame, &message) == TENON_OK &&
           tenon_frame_decode(tenon_buffer_span(&message), &again) == TENON_OK &&
           again.kind == frame->kind && again.is_last == frame->is_last && again.id == frame->id &&
           again.credit == frame->credit && are_equal(again.line, frame->line) &&
           are_equal(again.fields, frame->fields) && are_equal(again.body, frame->body);
}

static void a_damaged_frame_is_refused_or_comes_back(tenon_json vectors) {
    size_t refused = 0;
    size_t taken = 0;
    for (tenon_json vector = {0}; tenon_json_next(vectors, &vector);) {
        const tenon_span whole = bytes_at(vector, "hex");
        for (int round = 0; round < 3000; round++) {
            char memory[256];
            tenon_buffer damaged = tenon_buffer_on(memory, sizeof memory);
            tenon_append(&damaged, whole);
            mutate(&damaged);
            const tenon_span message = exact_copy(tenon_buffer_span(&damaged));
            tenon_frame frame;
            if (tenon_frame_decode(message, &frame) == TENON_OK) {
                CHECK(comes_back(&frame) &&
                      tenon_frame_field(&frame, "content-type").size < message.size);
                taken++;
            } else {
                refused++;
            }
            release(message);
        }
    }
    CHECK(refused > 1000 && taken > 1000);
}

void test_frames(tenon_json vectors) {
    RUN(frames_go_both_ways(tenon_json_get(vectors, "frames")));
    RUN(looser_frames_are_read(tenon_json_get(vectors, "tolerated")));
    RUN(malformed_frames_are_refused(tenon_json_get(vectors, "malformed")));
    RUN(a_damaged_frame_is_refused_or_comes_back(tenon_json_get(vectors, "frames")));
}
