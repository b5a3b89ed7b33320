#include "wire.h"

enum { HOST_WINDOW = 65536 };

static const tenon_request ping = {.method = "ping"};

static void count(tenon_call *call) {
    ++*(int *)call->user;
}

static void ignore(tenon_call *call, tenon_span piece) {
    (void)call, (void)piece;
}

static void a_body_leaves_whole_and_within_its_credit(void) {
    static char body[3 * HOST_WINDOW];
    for (size_t i = 0; i < sizeof body; i++) body[i] = (char)random_below(256);
    for (int round = 0; round < 40; round++) {
        wire *host = ready_wire();
        tenon_call call = {0};
        const tenon_request put = {"PUT files/a", .body = {body, random_below(sizeof body)}};
        CHECK(tenon_call_start(&call, &host->peer, &put) == TENON_OK);
        for (size_t allowed = HOST_WINDOW; allowed < put.body.size;) {
            CHECK(host->bodies.size == allowed && !host->last.is_last);
            const uint32_t credit = random_below(20000);
            CHECK(host_sends(host, (tenon_frame){TENON_FRAME_CREDIT, .id = 1, .credit = credit}) ==
                  TENON_OK);
            allowed += credit;
        }
        CHECK(host->last.is_last && are_equal(tenon_buffer_span(&host->bodies), put.body));
    }
}

static void a_write_waits_for_the_one_before(void) {
    static const char body[HOST_WINDOW + 1];
    wire *host = ready_wire();
    int writable = 0;
    tenon_call call = {.user = &writable, .on_writable = count};
    CHECK(tenon_call_start(&call, &host->peer, &(tenon_request){"PUT a", .has_more = true}) ==
          TENON_OK);
    CHECK(tenon_call_write(&call, (tenon_span){body, sizeof body}, false) == TENON_PENDING);
    CHECK(tenon_call_write(&call, (tenon_span){0}, true) == TENON_BUSY);
    host_sends(host, (tenon_frame){TENON_FRAME_CREDIT, .id = 1, .credit = 1});
    CHECK(writable == 1 && tenon_call_write(&call, (tenon_span){0}, true) == TENON_OK);
    CHECK(host->last.is_last && tenon_call_write(&call, (tenon_span){0}, true) == TENON_INVALID);
}

static void held_credit_goes_when_it_is_consumed(void) {
    static const char piece[300];
    wire *host = ready_wire();
    tenon_call call = {.on_data = ignore, .holds_credit = true};
    tenon_call_start(&call, &host->peer, &ping);
    host_replies(host, &call, "200", NULL);
    host_continues(host, call.id, (tenon_span){piece, sizeof piece}, false);
    CHECK(host->sent == 1);
    tenon_call_consume(&call, sizeof piece);
    CHECK(host->last.kind == TENON_FRAME_CREDIT && host->last.credit == sizeof piece);
}

static void a_reply_that_does_not_fit_is_cancelled(void) {
    char memory[4];
    wire *host = ready_wire();
    tenon_call call = {.received = tenon_buffer_on(memory, sizeof memory)};
    tenon_call_start(&call, &host->peer, &ping);
    host_replies(host, &call, "200", NULL);
    CHECK(host_continues(host, call.id, tenon_span_of("12345"), false) == TENON_OK);
    CHECK(call.outcome == TENON_TOO_LARGE && host->last.kind == TENON_FRAME_CANCEL);
    CHECK(host_continues(host, call.id, tenon_span_of("late"), true) == TENON_OK);
}

static void each_open_call_ends_once_with_its_connection(void) {
    wire *host = ready_wire();
    int ended = 0;
    tenon_call calls[4];
    for (size_t i = 0; i < COUNT(calls); i++) {
        calls[i] = (tenon_call){.user = &ended, .on_done = count};
        host->is_cut = i == 3;
        CHECK(tenon_call_start(&calls[i], &host->peer, &ping) ==
              (i == 3 ? TENON_DISCONNECTED : TENON_OK));
    }
    CHECK(tenon_call_start(&calls[0], &host->peer, &ping) == TENON_BUSY);
    tenon_call_cancel(&calls[1]);
    tenon_peer_close(&host->peer);
    CHECK(ended == 2 && calls[0].outcome == TENON_DISCONNECTED &&
          calls[1].outcome == TENON_CANCELLED);
}

static void a_method_cannot_smuggle_a_field(void) {
    wire *host = ready_wire();
    tenon_call call = {0};
    CHECK(tenon_call_start(&call, &host->peer, &(tenon_request){.method = "GET a\nb: c"}) ==
          TENON_INVALID);
    CHECK(host->sent == 0 && host->peer.calls == NULL);
}

static void cancel_or_restart(tenon_call *call, tenon_span piece) {
    (void)piece;
    if (random_below(3) > 0) return;
    tenon_call_cancel(call);
    if (random_below(2)) tenon_call_start(call, call->peer, &ping);
}

static void no_order_of_frames_leaves_a_call_open(void) {
    for (int round = 0; round < 300; round++) {
        wire *host = ready_wire();
        tenon_call calls[3];
        for (size_t i = 0; i < COUNT(calls); i++) {
            calls[i] = (tenon_call){.on_data = cancel_or_restart};
            tenon_call_start(&calls[i], &host->peer, &ping);
        }
        tenon_frame frame = {.body = tenon_span_of("{}")};
        do {
            frame.kind = (tenon_frame_kind)random_below(TENON_FRAME_AUDIO + 1);
            frame.is_last = random_below(3) == 0;
            frame.id = random_below(12);
            frame.line = tenon_span_of(random_below(4) ? "200" : "404");
        } while (host_sends(host, frame) == TENON_OK);
        for (size_t i = 0; i < COUNT(calls); i++) CHECK(calls[i].outcome != TENON_PENDING);
    }
}

static void log_event(tenon_stream *stream, const tenon_event *event) {
    const tenon_span parts[] = {event->id, event->name, event->data.source};
    for (size_t i = 0; i < COUNT(parts); i++) {
        tenon_append(stream->user, parts[i]);
        tenon_append_byte(stream->user, '|');
    }
}

static void a_stream_reads_alike_however_it_is_cut(void) {
    for (int round = 0; round < 100; round++) {
        char memory[16];
        wire *host = ready_wire();
        tenon_stream stream = {tenon_buffer_on(memory, sizeof memory), &host->log,
                               .on_event = log_event};
        tenon_stream_open(&stream, &host->peer, "GET events");
        host_replies(host, &stream.call, "200", NULL);
        tenon_span rest = tenon_span_of(": alive\n\nid: 1\r\nevent:a\r\ndata: [1,\ndata: 2]\r\n\r\n"
                                        "data: \"more than there is room for\"\nid: 2\nevent: b\n\n"
                                        "retry: 5\nevent: c\ndata: \"三\"\n\nid: 3\ndata: {");
        while (rest.size > 0) {
            host_continues(host, 1, tenon_span_take(&rest, random_below(9)), false);
        }
        CHECK(tenon_span_is(tenon_buffer_span(&host->log), "1|a|[1,\n2]|2|b|||c|\"三\"|"));

        host_sends(host, (tenon_frame){TENON_FRAME_CANCEL, .id = 1});
        CHECK(tenon_stream_open(&stream, &host->peer, "GET events") == TENON_OK);
        CHECK(tenon_span_is(tenon_frame_field(&host->last, "last-event-id"), "2"));
    }
}

static void an_id_that_cannot_be_sent_back_is_passed_over(void) {
    static const char body[] = "id: 1\ndata: 1\n\nid: \xe5\ndata: 2\n\nid: \0a\ndata: 3\n\n";
    char memory[16];
    wire *host = ready_wire();
    tenon_stream stream = {.data = tenon_buffer_on(memory, sizeof memory)};
    tenon_stream_open(&stream, &host->peer, "GET events");
    host_replies(host, &stream.call, "200", NULL);
    host_continues(host, 1, (tenon_span){body, sizeof body - 1}, true);
    CHECK(tenon_stream_open(&stream, &host->peer, "GET events") == TENON_OK);
    CHECK(tenon_span_is(tenon_frame_field(&host->last, "last-event-id"), "1"));
}

void test_calls(void) {
    RUN(a_body_leaves_whole_and_within_its_credit());
    RUN(a_write_waits_for_the_one_before());
    RUN(held_credit_goes_when_it_is_consumed());
    RUN(a_reply_that_does_not_fit_is_cancelled());
    RUN(each_open_call_ends_once_with_its_connection());
    RUN(a_method_cannot_smuggle_a_field());
    RUN(no_order_of_frames_leaves_a_call_open());
    RUN(a_stream_reads_alike_however_it_is_cut());
    RUN(an_id_that_cannot_be_sent_back_is_passed_over());
}
