// It goes byte by byte, so an event may be cut anywhere, and only its data takes room.

#include "tenon/stream.h"

static void begin_line(tenon_stream *stream) {
    stream->field = tenon_buffer_on(stream->field_memory, sizeof stream->field_memory);
    stream->target = NULL;
    stream->is_in_value = false;
}

static void begin_event(tenon_stream *stream) {
    stream->id = tenon_buffer_on(stream->id_memory, sizeof stream->id_memory);
    stream->name = tenon_buffer_on(stream->name_memory, sizeof stream->name_memory);
    tenon_buffer_clear(&stream->data);
}

static void begin_value(tenon_stream *stream) {
    const tenon_span field = tenon_buffer_span(&stream->field);
    stream->is_in_value = stream->is_after_colon = true;
    if (tenon_span_is(field, "id")) stream->target = &stream->id;
    if (tenon_span_is(field, "event")) stream->target = &stream->name;
    if (stream->target) tenon_buffer_clear(stream->target);
    if (tenon_span_is(field, "data")) {
        stream->target = &stream->data;
        if (stream->data.size > 0) tenon_append_byte(&stream->data, '\n');
    }
}

// It goes back to the host in a head, from a C string.
static bool can_resume_after(tenon_span id) {
    if (id.size == 0 || tenon_span_has(id, '\0')) return false;
    while (tenon_span_take(&id, tenon_utf8_width(id)).size > 0) {}
    return id.size == 0;
}

static void end_event(tenon_stream *stream) {
    tenon_event event = {.name = tenon_buffer_span(&stream->name)};
    if (!stream->id.has_overflowed && can_resume_after(tenon_buffer_span(&stream->id))) {
        event.id = tenon_buffer_span(&stream->id);
        tenon_buffer last_id = tenon_buffer_on(stream->last_id, sizeof stream->last_id);
        tenon_append(&last_id, event.id);
        tenon_buffer_text(&last_id);
    }
    if (!stream->data.has_overflowed) {
        event.data = tenon_json_parse(tenon_buffer_span(&stream->data));
    }
    const bool has_data = stream->data.size > 0 || stream->data.has_overflowed;
    if (has_data && stream->on_event) stream->on_event(stream, &event);
    begin_event(stream);
}

static void take_byte(tenon_stream *stream, uint8_t byte) {
    if (byte == '\n') {
        if (stream->field.size == 0 && !stream->is_in_value) end_event(stream);
        begin_line(stream);
    } else if (stream->is_in_value) {
        const bool is_padding = stream->is_after_colon && byte == ' ';
        if (stream->target && !is_padding) tenon_append_byte(stream->target, byte);
        stream->is_after_colon = false;
    } else if (byte == ':') {
        begin_value(stream);
    } else {
        tenon_append_byte(&stream->field, byte);
    }
}

static void take_piece(tenon_call *call, tenon_span piece) {
    const uint32_t id = call->id;
    for (size_t i = 0; i < piece.size && call->outcome == TENON_PENDING && call->id == id; i++) {
        if (piece.data[i] != '\r') take_byte(call->user, (uint8_t)piece.data[i]);
    }
}

static void take_end(tenon_call *call) {
    tenon_stream *stream = call->user;
    if (stream->on_end) stream->on_end(stream, call->outcome);
}

tenon_status tenon_stream_open(tenon_stream *stream, tenon_peer *peer, const char *method) {
    if (stream->call.outcome == TENON_PENDING) return TENON_BUSY;
    char memory[sizeof "last-event-id: " + TENON_EVENT_LABEL_SIZE];
    tenon_buffer fields = tenon_buffer_on(memory, sizeof memory);
    if (stream->last_id[0]) tenon_append_text(&fields, "last-event-id: ");
    tenon_append_text(&fields, stream->last_id);

    begin_event(stream);
    begin_line(stream);
    stream->call = (tenon_call){
        .received = stream->data,
        .user = stream,
        .on_data = take_piece,
        .on_done = take_end,
    };
    const tenon_request request = {.method = method, .fields = tenon_buffer_text(&fields)};
    return tenon_call_start(&stream->call, peer, &request);
}
