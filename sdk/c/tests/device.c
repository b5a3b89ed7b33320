// Tools, the voice and telemetry, in what a real host seldom does.

#include "wire.h"

#include <string.h>

static void begin_echo(tenon_invocation *invocation, tenon_json arguments) {
    tenon_put_json(&invocation->reply, "result", arguments.source);
}

static wire *serving(tenon_invocation *invocation) {
    static const tenon_tool echo = {"echo", "Echoes, later.", "{}", .run = begin_echo};
    static tenon_toolbox toolbox;
    static char memory[32];
    static char declaration[128];
    static tenon_call call;
    wire *host = ready_wire();
    *invocation = (tenon_invocation){.memory = tenon_buffer_on(memory, sizeof memory)};
    toolbox = (tenon_toolbox){&echo, 1, invocation, 1};
    call = (tenon_call){.received = tenon_buffer_on(declaration, sizeof declaration)};
    CHECK(tenon_tools_declare(&toolbox, &host->peer, &call) == TENON_OK);
    return host;
}

static void host_calls(wire *host, uint32_t id, const char *method, const char *body,
                       bool is_last) {
    const tenon_frame call = {TENON_FRAME_CALL, is_last, id, .line = tenon_span_of(method),
                              .body = tenon_span_of(body)};
    CHECK(host_sends(host, call) == TENON_OK);
}

static bool has_replied(const wire *host, uint32_t id, const char *status) {
    return host->last.kind == TENON_FRAME_REPLY && host->last.id == id &&
           tenon_span_is(host->last.line, status);
}

static void a_tool_may_answer_later(void) {
    tenon_invocation invocation;
    wire *host = serving(&invocation);
    host_calls(host, 2, "POST tools/echo", "[1,", false);
    host_continues(host, 2, tenon_span_of("2]"), true);
    host_calls(host, 4, "POST tools/echo", "{}", true);
    CHECK(has_replied(host, 4, "429"));
    CHECK(tenon_answer(&invocation) == TENON_OK && has_replied(host, 2, "200"));
    CHECK(tenon_span_is(host->last.body, "{\"result\":[1,2]}"));
    CHECK(tenon_answer(&invocation) == TENON_INVALID);
}

static void a_late_answer_reaches_no_other_call(void) {
    tenon_invocation invocation;
    wire *host = serving(&invocation);
    host_calls(host, 2, "POST tools/echo", "{}", true);
    host_sends(host, (tenon_frame){TENON_FRAME_CANCEL, .id = 2});
    host_calls(host, 4, "POST tools/echo", "{}", true);
    CHECK(tenon_answer(&invocation) == TENON_CANCELLED && has_replied(host, 4, "429"));
    host_calls(host, 6, "POST tools/echo", "{}", true);
    CHECK(tenon_fail(&invocation, "no") == TENON_OK && has_replied(host, 6, "422"));
}

static void what_a_tool_cannot_take_is_refused(void) {
    tenon_invocation invocation;
    wire *host = serving(&invocation);
    host_calls(host, 2, "POST tools/other", "{}", true);
    CHECK(has_replied(host, 2, "404"));
    host_calls(host, 4, "POST tools/echo", "{", true);
    CHECK(has_replied(host, 4, "400"));
    host_calls(host, 6, "POST tools/echo", "\"more than the room of 32 bytes holds", false);
    CHECK(has_replied(host, 6, "413"));
    host_calls(host, 8, "POST tools/echo", "\"this fits only once\"", true);
    CHECK(tenon_answer(&invocation) == TENON_TOO_LARGE && has_replied(host, 8, "500"));
}

static void log_sound(tenon_voice *voice, uint32_t sequence, tenon_span sound) {
    (void)sequence;
    tenon_append(voice->user, sound);
}

static void sound_that_a_hush_has_overtaken_is_left_out(void) {
    static const uint32_t sequences[] = {UINT32_MAX - 2, UINT32_MAX - 1, UINT32_MAX, 0};
    wire *host = ready_wire();
    tenon_voice voice = {.user = &host->log, .on_sound = log_sound};
    CHECK(tenon_voice_press(&voice) == TENON_DISCONNECTED);
    tenon_voice_start(&voice, &host->peer);
    host_replies(host, &voice.call, "200", "{\"thread\": \"t\"}");
    host_tells(host, "voice.hush", "{\"sequence\": 4294967295}");
    for (size_t i = 0; i < COUNT(sequences); i++) {
        host_sends(host,
                   (tenon_frame){TENON_FRAME_AUDIO, .id = sequences[i], .body = {&"abcd"[i], 1}});
    }
    CHECK(tenon_span_is(tenon_buffer_span(&host->log), "cd"));
    CHECK(tenon_voice_send(&voice, tenon_span_of("a")) == TENON_OK && host->may_drop);
    CHECK(tenon_voice_start(&voice, &host->peer) == TENON_OK && !host->may_drop);
    CHECK(tenon_span_is(host->last.body, "{\"thread\":\"t\"}"));
}

static void a_batch_takes_a_reading_whole_or_not_at_all(void) {
    const tenon_measure measures[] = {
        {.metric = "battery.volts", .value = 371, .places = 2},
        {.metric = "network.kind", .text = "wifi"},
        {.metric = "battery.charging", .is_flag = true},
        {.metric = "weather.rain"},
    };
    char memory[160];
    wire *host = ready_wire();
    tenon_batch batch = tenon_batch_on(memory, sizeof memory);
    CHECK(tenon_batch_add(&batch, 1, measures, 4) == TENON_INVALID);
    CHECK(tenon_batch_add(&batch, 2, measures, 3) == TENON_OK);
    CHECK(tenon_batch_add(&batch, 3, measures, 3) == TENON_TOO_LARGE);
    CHECK(tenon_batch_note(&batch, 4, &host->peer) == TENON_OK);
    CHECK(tenon_batch_note(&batch, 5, &host->peer) == TENON_OK && host->may_drop);
    CHECK(tenon_span_is(host->last.body,
                        "{\"readings\":[{\"at\":2,\"battery\":{\"volts\":3.71,\"charging\":false},"
                        "\"network\":{\"kind\":\"wifi\"}}],\"sent_at\":5}"));
}

// Adds the reading until it is refused.
static tenon_batch filled_with(tenon_measure measure) {
    static char memory[1 << 17];
    tenon_batch batch = tenon_batch_on(memory, sizeof memory);
    tenon_status status = TENON_OK;
    while (status == TENON_OK) status = tenon_batch_add(&batch, 1, &measure, 1);
    CHECK(status == TENON_TOO_LARGE);
    return batch;
}

static void a_batch_is_bounded_however_large_its_memory(void) {
    CHECK(filled_with((tenon_measure){.metric = "custom.a"}).readings == 1000);
    char text[100] = {0};
    memset(text, 'x', sizeof text - 1);
    const size_t each = sizeof "{'at':1,'custom':{'a':''}}" + strlen(text);
    const size_t around = strlen("{'readings':[],'sent_at':9223372036854775807}");
    CHECK(filled_with((tenon_measure){.metric = "custom.a", .text = text}).readings ==
          (65536 - around) / each);
}

static bool discard(void *user, tenon_span message, bool may_drop) {
    (void)user;
    (void)message;
    (void)may_drop;
    return true;
}

static void a_frame_is_bounded_by_the_outbox_and_the_protocol(void) {
    static char outbox[1 << 15];
    static const char body[1 << 15];
    static const struct {
        size_t outbox, frame;
    } cases[] = {{512, 512}, {sizeof outbox, 16384}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        tenon_peer *peer = &ready_wire()->peer;
        peer->outbox = outbox;
        peer->outbox_size = cases[i].outbox;
        peer->send = discard;
        // The prefix has 6 bytes, the head's length 2, and the head 1.
        tenon_span span = {body, cases[i].frame - 9};
        CHECK(tenon_peer_tell(peer, "a", span) == TENON_OK);
        CHECK(tenon_peer_note(peer, "a", span) == TENON_OK);
        span.size++;
        CHECK(tenon_peer_tell(peer, "a", span) == TENON_TOO_LARGE);
        CHECK(tenon_peer_note(peer, "a", span) == TENON_TOO_LARGE);
    }
    tenon_peer *peer = &new_wire()->peer;
    peer->outbox_size = 511;
    CHECK(tenon_peer_open(peer) == TENON_INVALID);
}

void test_device(void) {
    RUN(a_tool_may_answer_later());
    RUN(a_late_answer_reaches_no_other_call());
    RUN(what_a_tool_cannot_take_is_refused());
    RUN(sound_that_a_hush_has_overtaken_is_left_out());
    RUN(a_batch_takes_a_reading_whole_or_not_at_all());
    RUN(a_batch_is_bounded_however_large_its_memory());
    RUN(a_frame_is_bounded_by_the_outbox_and_the_protocol());
}
