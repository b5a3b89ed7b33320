// Server-sent events are the same however their bytes are cut, and a stream can always resume.

#include "fuzz.h"

enum { LONGEST_INPUT = 4096 };

static void host_sends(tenon_peer *peer, tenon_frame frame) {
    char memory[LONGEST_INPUT + 64];
    tenon_buffer message = tenon_buffer_on(memory, sizeof memory);
    tenon_frame_encode(&frame, &message);
    const tenon_status status = receive(peer, tenon_buffer_span(&message));
    assert(status == TENON_OK);
}

static void log_event(tenon_stream *stream, const tenon_event *event) {
    const tenon_span parts[] = {event->id, event->name, event->data.source};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        tenon_append(stream->user, parts[i]);
        tenon_append_byte(stream->user, '\n');
    }
}

static void follow(tenon_span body, size_t piece, tenon_buffer *log) {
    char outbox[TENON_SMALLEST_FRAME];
    char data[64];
    tenon_peer peer = {.outbox = outbox, .outbox_size = sizeof outbox, .send = check_sent};
    tenon_stream stream = {tenon_buffer_on(data, sizeof data), log, .on_event = log_event};
    tenon_peer_open(&peer);
    host_sends(&peer, (tenon_frame){TENON_FRAME_EVENT, .line = tenon_span_of("challenge"),
                                    .body = tenon_span_of("{\"nonce\": \"1\"}")});
    host_sends(&peer, (tenon_frame){TENON_FRAME_EVENT, .line = tenon_span_of("welcome")});

    tenon_stream_open(&stream, &peer, "GET events");
    const uint32_t id = stream.call.id;
    host_sends(&peer, (tenon_frame){TENON_FRAME_REPLY, .id = id, .line = tenon_span_of("200")});
    while (body.size > 0) {
        const tenon_span next = tenon_span_take(&body, piece);
        host_sends(&peer, (tenon_frame){TENON_FRAME_DATA, .id = id, .body = next});
    }
    tenon_call_cancel(&stream.call);
    const tenon_status resumed = tenon_stream_open(&stream, &peer, "GET events");
    assert(resumed == TENON_OK);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    static char memory[2][2 * LONGEST_INPUT];
    if (size == 0 || size > LONGEST_INPUT) return 0;
    tenon_buffer whole = tenon_buffer_on(memory[0], sizeof memory[0]);
    tenon_buffer cut = tenon_buffer_on(memory[1], sizeof memory[1]);
    follow((tenon_span){data, size}, size, &whole);
    follow((tenon_span){data, size}, 1 + size % 7, &cut);
    assert(are_equal(tenon_buffer_span(&whole), tenon_buffer_span(&cut)));
    return 0;
}
