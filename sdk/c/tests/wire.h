// A peer whose host is the test, frame by frame.

#ifndef WIRE_H
#define WIRE_H

#include "check.h"

typedef struct {
    tenon_peer peer;
    bool is_cut;
    bool may_drop;
    size_t sent;
    // The latest frame that the peer has sent, and the bodies of all its calls and replies.
    tenon_frame last;
    tenon_buffer bodies;
    // For what callbacks have seen.
    tenon_buffer log;
    char outbox[TENON_SMALLEST_FRAME];
    char last_memory[TENON_SMALLEST_FRAME];
    char bodies_memory[1 << 18];
    char log_memory[1024];
} wire;

// There is one, which each of these begins anew. The second has been welcomed.
wire *new_wire(void);
wire *ready_wire(void);

tenon_status host_sends(wire *to, tenon_frame frame);
tenon_status host_tells(wire *to, const char *event, const char *json);
tenon_status host_replies(wire *to, const tenon_call *call, const char *head, const char *body);
tenon_status host_continues(wire *to, uint32_t id, tenon_span body, bool is_last);

#endif
