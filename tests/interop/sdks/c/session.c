#include "libcrypto.h"
#include "runner.h"

#include <stdio.h>
#include <stdlib.h>

static bool send_message(void *user, tenon_span message, bool may_drop) {
    (void)may_drop;
    return websocket_send(&((session *)user)->link, message);
}

static void print_code(tenon_peer *peer, const char *code, uint32_t expires_in) {
    (void)peer;
    tenon_writer *line = begin_line("pairing");
    tenon_put_text(line, "code", code);
    tenon_put_integer(line, "expires_in", expires_in);
    end_line();
}

static void print_welcome(tenon_peer *peer, tenon_json welcome) {
    (void)peer;
    tenon_writer *line = begin_line("welcome");
    put_member(line, "name", welcome, "name");
    put_member(line, "agent", welcome, "agent");
    end_line();
}

static void print_goodbye(tenon_peer *peer, tenon_json error) {
    (void)peer;
    fprintf(stderr, "goodbye: %.*s\n", (int)error.source.size, error.source.data);
}

static void set_up(session *self, uint16_t frame) {
    self->call.received = tenon_buffer_on(self->received, sizeof self->received);
    self->peer = (tenon_peer){
        .workspace = variable("TENON_WORKSPACE"),
        .frame = frame,
        .window = frame,
        .outbox = self->outbox,
        .outbox_size = frame,
        .user = self,
        .send = send_message,
        .on_goodbye = print_goodbye,
    };
}

void connect_with_token(session *self, const char *token) {
    set_up(self, TENON_SMALLEST_FRAME);
    self->peer.token = token;
    reconnect(self);
}

void connect_as_device(session *self) {
    set_up(self, sizeof self->inbox);
    MUST(tenon_span_unhex(tenon_span_of(variable("DEVICE_SEED")), self->seed, sizeof self->seed));
    MUST(libcrypto_signer(&self->signer, self->seed));
    self->peer.signer = &self->signer;
    self->peer.name = "gadget";
    self->peer.registration = getenv("TENON_REGISTRATION");
    self->peer.pair = !self->peer.registration;
    self->peer.on_pairing = print_code;
    self->peer.on_welcome = self->peer.pair ? print_welcome : NULL;
    reconnect(self);
}

void reconnect(session *self) {
    MUST(websocket_connect(&self->link, variable("TENON_URL"), self->peer.workspace));
    MUST_DO(tenon_peer_open(&self->peer));
    while (self->peer.state != TENON_PEER_READY) pump(self);
}

bool is_no_reply(const tenon_frame *frame) {
    return frame->kind != TENON_FRAME_REPLY;
}

void pump(session *self) {
    // No larger than the host has been told, so that a frame beyond it fails the run.
    tenon_buffer message = tenon_buffer_on(self->inbox, self->peer.frame);
    const websocket_news news = websocket_receive(&self->link, -1, &message);
    MUST(news != WEBSOCKET_CLOSED);
    if (news == WEBSOCKET_QUIET) return;

    tenon_frame frame;
    MUST_DO(tenon_frame_decode(tenon_buffer_span(&message), &frame));
    if (self->alter) self->alter(&message);
    if (self->lets_through && !self->lets_through(&frame)) {
        self->lets_through = NULL;
        websocket_close(&self->link);
        tenon_peer_close(&self->peer);
        return;
    }
    MUST_DO(tenon_peer_receive(&self->peer, tenon_buffer_span(&message)));
}

tenon_status wait_for(session *self, const tenon_call *call) {
    while (call->outcome == TENON_PENDING) pump(self);
    return call->outcome;
}

tenon_json ask(session *self, const char *method, const char *body) {
    const tenon_request request = {.method = method, .body = tenon_span_of(body)};
    MUST_DO(tenon_call_start(&self->call, &self->peer, &request));
    wait_for(self, &self->call);
    return tenon_call_json(&self->call);
}
