// A call to the host: a request, and a reply that comes whole or as a stream.

#ifndef TENON_CALL_H
#define TENON_CALL_H

#include "tenon/peer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    // As in `POST tools/time_now`.
    const char *method;
    // Each as `name: value`, with `\n` between them.
    const char *fields;
    // Its first 65,536 bytes leave at once. A longer one has to stay until the call is over.
    tenon_span body;
    // More of the body follows by `tenon_call_write`.
    bool has_more;
} tenon_request;

// Zero it, and set what is needed of the first part. It must not move while it is open, and can
// be used again once it is over.
struct tenon_call {
    // Gathers the reply's body. With no memory here, that is dropped.
    tenon_buffer received;
    void *user;
    void (*on_head)(tenon_call *call, const tenon_frame *reply);
    // Takes a success's body piece by piece, in place of `received`.
    void (*on_data)(tenon_call *call, tenon_span piece);
    // The host gets credit for those pieces only by `tenon_call_consume`.
    bool holds_credit;
    // All that had to wait for credit has left.
    void (*on_writable)(tenon_call *call);
    void (*on_done)(tenon_call *call);

    // To read. TENON_PENDING while it is open, and TENON_REFUSED for a status that is no success.
    tenon_status outcome;
    // HTTP's, or 0 before the reply.
    uint32_t status;

    // The library's own.
    tenon_peer *peer;
    tenon_call *next;
    uint32_t id;
    uint32_t credit;
    uint32_t owed;
    tenon_span unsent;
    bool has_more;
    bool is_sending;
    bool is_receiving;
};

// `on_done` follows once if this gives TENON_OK, and otherwise never.
tenon_status tenon_call_start(tenon_call *call, tenon_peer *peer, const tenon_request *request);
// TENON_PENDING means that `piece` has to stay, and the next to wait, until `on_writable` or
// `on_done`.
tenon_status tenon_call_write(tenon_call *call, tenon_span piece, bool is_last);
void tenon_call_consume(tenon_call *call, size_t size);
// It is over at once, with no `on_done`.
void tenon_call_cancel(tenon_call *call);

// What `received` holds.
tenon_json tenon_call_json(const tenon_call *call);
// Of that, a tool's or a method's `result`.
tenon_json tenon_call_result(const tenon_call *call);
// Or its `error`, with `code`, `message`, and perhaps `reason` and `hint`.
tenon_json tenon_call_error(const tenon_call *call);

#ifdef __cplusplus
}
#endif

#endif
