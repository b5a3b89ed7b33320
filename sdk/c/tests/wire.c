#include "wire.h"

#include <string.h>

static bool record(void *user, tenon_span message, bool may_drop) {
    wire *self = user;
    if (self->is_cut) return false;
    CHECK(message.size <= sizeof self->last_memory);
    message.data = memcpy(self->last_memory, message.data, message.size);
    CHECK(tenon_frame_decode(message, &self->last) == TENON_OK);
    if (self->last.kind <= TENON_FRAME_DATA) tenon_append(&self->bodies, self->last.body);
    self->may_drop = may_drop;
    self->sent++;
    return true;
}

wire *new_wire(void) {
    static wire self;
    memset(&self, 0, sizeof self);
    self.bodies = tenon_buffer_on(self.bodies_memory, sizeof self.bodies_memory);
    self.log = tenon_buffer_on(self.log_memory, sizeof self.log_memory);
    self.peer = (tenon_peer){
        .window = TENON_SMALLEST_FRAME,
        .outbox = self.outbox,
        .outbox_size = sizeof self.outbox,
        .user = &self,
        .send = record,
    };
    return &self;
}

wire *ready_wire(void) {
    wire *self = new_wire();
    CHECK(tenon_peer_open(&self->peer) == TENON_OK);
    CHECK(host_tells(self, "challenge", "{\"nonce\": \"1\"}") == TENON_OK);
    CHECK(host_tells(self, "welcome", "{}") == TENON_OK);
    self->sent = 0;
    return self;
}

tenon_status host_sends(wire *to, tenon_frame frame) {
    char memory[TENON_LARGEST_FRAME];
    tenon_buffer message = tenon_buffer_on(memory, sizeof memory);
    CHECK(tenon_frame_encode(&frame, &message) == TENON_OK);
    const tenon_span copy = exact_copy(tenon_buffer_span(&message));
    const tenon_status status = tenon_peer_receive(&to->peer, copy);
    release(copy);
    return status;
}

tenon_status host_tells(wire *to, const char *event, const char *json) {
    const tenon_span line = tenon_span_of(event);
    return host_sends(to,
                      (tenon_frame){TENON_FRAME_EVENT, .line = line, .body = tenon_span_of(json)});
}

// With no body, the reply goes on.
tenon_status host_replies(wire *to, const tenon_call *call, const char *head, const char *body) {
    tenon_frame reply = {TENON_FRAME_REPLY, body != NULL, call->id, .body = tenon_span_of(body)};
    reply.fields = tenon_span_of(head);
    reply.line = tenon_span_cut(&reply.fields, '\n');
    return host_sends(to, reply);
}

tenon_status host_continues(wire *to, uint32_t id, tenon_span body, bool is_last) {
    return host_sends(to, (tenon_frame){TENON_FRAME_DATA, is_last, id, .body = body});
}
