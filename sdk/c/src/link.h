// What the library's files share, and applications do not see.

#ifndef TENON_LINK_H
#define TENON_LINK_H

#include "tenon/call.h"
#include "tenon/writer.h"

// The host's, and a peer's that names none.
#define TENON_USUAL_WINDOW UINT32_C(65536)

// outbox.c
tenon_buffer tenon_outbox(const tenon_peer *peer);
// A failure closes the peer's state at once. Its calls end later, where callbacks may run.
tenon_status tenon_transmit(tenon_peer *peer, tenon_span message, bool may_drop);
// Only after the welcome.
tenon_status tenon_send_frame(tenon_peer *peer, const tenon_frame *frame);

// greeting.c
tenon_status tenon_greet(tenon_peer *peer, tenon_json challenge);

// call.c
// A call whose whole body is what the writer holds.
tenon_status tenon_call_with(tenon_call *call, tenon_peer *peer, const char *method,
                             tenon_writer *body);
// Takes a reply, data, a cancellation or credit to its call.
tenon_status tenon_call_route(tenon_peer *peer, const tenon_frame *frame);
// Ends it, with its `on_done`.
void tenon_call_end(tenon_call *call, tenon_status outcome);
// The same, and tells the host.
void tenon_call_abort(tenon_call *call, tenon_status cause);
// For the host's calls. The request's body goes to `on_data`, also its last piece if empty.
void tenon_call_accept(tenon_call *call, tenon_peer *peer, const tenon_frame *request);
tenon_status tenon_call_reply(tenon_call *call, const char *status, tenon_span body);
void tenon_call_refuse(tenon_peer *peer, uint32_t id, const char *status, const char *body);

#define TENON_ERROR_BODY(message) "{\"error\":{\"message\":\"" message "\"}}"

#endif
