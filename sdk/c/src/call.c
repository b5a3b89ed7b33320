// One call, from either side: a body each way, and the credit that paces them.

#include "link.h"

static bool is_own(const tenon_call *call) {
    return call->id % 2 == 1;
}

static bool is_success(uint32_t status) {
    return status / 100 == 2;
}

// A callback may have cancelled the call, or begun another in its place.
static bool is_still(const tenon_call *call, uint32_t id) {
    return call->outcome == TENON_PENDING && call->id == id;
}

static void enlist(tenon_call *call, tenon_peer *peer, uint32_t id) {
    call->outcome = TENON_PENDING;
    call->status = 0;
    call->peer = peer;
    call->id = id;
    call->credit = TENON_USUAL_WINDOW;
    call->owed = 0;
    call->unsent = (tenon_span){0};
    call->has_more = call->is_sending = call->is_receiving = false;
    call->next = peer->calls;
    peer->calls = call;
}

static void delist(tenon_call *call, tenon_status outcome) {
    tenon_call **link = &call->peer->calls;
    while (*link != call) link = &(*link)->next;
    *link = call->next;
    call->outcome = outcome;
}

// Fills the frame with as much of the body as may go.
static tenon_status send_piece(tenon_call *call, tenon_frame *frame) {
    const size_t capacity = tenon_outbox(call->peer).capacity;
    const size_t overhead = tenon_frame_overhead(frame);
    const size_t room = capacity > overhead ? capacity - overhead : 0;
    frame->id = call->id;
    frame->body = tenon_span_take(&call->unsent, room < call->credit ? room : call->credit);
    frame->is_last = call->unsent.size == 0 && !call->has_more;
    call->credit -= (uint32_t)frame->body.size;
    call->is_sending = !frame->is_last;
    return tenon_send_frame(call->peer, frame);
}

static bool can_send(const tenon_call *call) {
    return call->is_sending && (call->unsent.size > 0 ? call->credit > 0 : !call->has_more);
}

static tenon_status flush(tenon_call *call) {
    tenon_status status = TENON_OK;
    while (status == TENON_OK && can_send(call)) {
        status = send_piece(call, &(tenon_frame){.kind = TENON_FRAME_DATA});
    }
    return status;
}

static tenon_status begin_body(tenon_call *call, tenon_frame_kind kind, const tenon_request *what) {
    tenon_frame frame = {
        .kind = kind,
        .line = tenon_span_of(what->method),
        .fields = tenon_span_of(what->fields),
    };
    call->unsent = what->body;
    call->has_more = what->has_more;
    const tenon_status status = send_piece(call, &frame);
    return status == TENON_OK ? flush(call) : status;
}

tenon_status tenon_call_start(tenon_call *call, tenon_peer *peer, const tenon_request *request) {
    if (call->outcome == TENON_PENDING) return TENON_BUSY;
    enlist(call, peer, 2 * peer->calls_made++ + 1);
    tenon_buffer_clear(&call->received);
    const tenon_status status = begin_body(call, TENON_FRAME_CALL, request);
    if (status != TENON_OK) delist(call, status);
    return status;
}

tenon_status tenon_call_with(tenon_call *call, tenon_peer *peer, const char *method,
                             tenon_writer *body) {
    tenon_request request = {.method = method};
    const tenon_status status = tenon_writer_finish(body, &request.body);
    if (status != TENON_OK) return status;
    // It has to leave at once, since its memory is not kept.
    if (request.body.size > TENON_USUAL_WINDOW) return TENON_TOO_LARGE;
    return tenon_call_start(call, peer, &request);
}

tenon_status tenon_call_write(tenon_call *call, tenon_span piece, bool is_last) {
    if (call->outcome != TENON_PENDING || !call->has_more) return TENON_INVALID;
    if (call->unsent.size > 0) return TENON_BUSY;
    call->unsent = piece;
    call->has_more = !is_last;
    const tenon_status status = flush(call);
    return status == TENON_OK && call->unsent.size > 0 ? TENON_PENDING : status;
}

void tenon_call_consume(tenon_call *call, size_t size) {
    if (call->outcome != TENON_PENDING || !call->is_receiving) return;
    const uint32_t window = call->peer->window ? call->peer->window : TENON_USUAL_WINDOW;
    call->owed += (uint32_t)size;
    if (call->owed < window / 2) return;
    const tenon_frame frame = {.kind = TENON_FRAME_CREDIT, .id = call->id, .credit = call->owed};
    call->owed = 0;
    tenon_send_frame(call->peer, &frame);
}

void tenon_call_cancel(tenon_call *call) {
    if (call->outcome != TENON_PENDING) return;
    delist(call, TENON_CANCELLED);
    tenon_send_frame(call->peer, &(tenon_frame){.kind = TENON_FRAME_CANCEL, .id = call->id});
}

void tenon_call_end(tenon_call *call, tenon_status outcome) {
    delist(call, outcome);
    if (call->on_done) call->on_done(call);
}

void tenon_call_abort(tenon_call *call, tenon_status cause) {
    tenon_send_frame(call->peer, &(tenon_frame){.kind = TENON_FRAME_CANCEL, .id = call->id});
    tenon_call_end(call, cause);
}

static void take_request_piece(tenon_call *call, const tenon_frame *frame) {
    call->is_receiving = !frame->is_last;
    tenon_call_consume(call, frame->body.size);
    call->on_data(call, frame->body);
}

static void take_reply_piece(tenon_call *call, const tenon_frame *frame) {
    const bool is_streamed = call->on_data && is_success(call->status);
    call->is_receiving = !frame->is_last;
    if (!is_streamed && call->received.data) tenon_append(&call->received, frame->body);
    if (is_streamed && frame->body.size > 0) call->on_data(call, frame->body);
    if (!is_still(call, frame->id)) return;

    tenon_status outcome = call->received.has_overflowed ? TENON_TOO_LARGE : TENON_OK;
    if (!is_success(call->status)) outcome = TENON_REFUSED;
    if (frame->is_last) {
        tenon_call_end(call, outcome);
    } else if (call->received.has_overflowed) {
        tenon_call_abort(call, outcome);
    } else if (!is_streamed || !call->holds_credit) {
        tenon_call_consume(call, frame->body.size);
    }
}

static tenon_status take_reply(tenon_call *call, const tenon_frame *reply) {
    if (!is_own(call) || call->status != 0) return TENON_MALFORMED;
    if (!tenon_span_number(reply->line, &call->status) || call->status == 0) return TENON_MALFORMED;
    if (call->on_head) call->on_head(call, reply);
    if (is_still(call, reply->id)) take_reply_piece(call, reply);
    return TENON_OK;
}

static tenon_status take_credit(tenon_call *call, uint32_t credit) {
    const bool was_waiting = call->unsent.size > 0;
    call->credit = credit > UINT32_MAX - call->credit ? UINT32_MAX : call->credit + credit;
    const tenon_status status = flush(call);
    if (status != TENON_OK || !was_waiting || call->unsent.size > 0) return status;
    if (!is_own(call)) {
        tenon_call_end(call, TENON_OK);
    } else if (call->has_more && call->on_writable) {
        call->on_writable(call);
    }
    return TENON_OK;
}

tenon_status tenon_call_route(tenon_peer *peer, const tenon_frame *frame) {
    tenon_call *call = peer->calls;
    while (call && call->id != frame->id) call = call->next;
    // The frame may have crossed its call's end.
    if (!call) return TENON_OK;

    if (frame->kind == TENON_FRAME_REPLY) return take_reply(call, frame);
    if (frame->kind == TENON_FRAME_CREDIT) return take_credit(call, frame->credit);
    if (frame->kind == TENON_FRAME_CANCEL) {
        tenon_call_end(call, TENON_CANCELLED);
    } else if (!call->is_receiving) {
        return TENON_MALFORMED;
    } else if (is_own(call)) {
        take_reply_piece(call, frame);
    } else {
        take_request_piece(call, frame);
    }
    return TENON_OK;
}

void tenon_call_accept(tenon_call *call, tenon_peer *peer, const tenon_frame *request) {
    enlist(call, peer, request->id);
    take_request_piece(call, request);
}

tenon_status tenon_call_reply(tenon_call *call, const char *status, tenon_span body) {
    if (call->outcome != TENON_PENDING) return call->outcome;
    const tenon_request reply = {.method = status, .body = body};
    const tenon_status sent = begin_body(call, TENON_FRAME_REPLY, &reply);
    if (sent != TENON_OK || !call->is_sending) delist(call, sent);
    return sent;
}

void tenon_call_refuse(tenon_peer *peer, uint32_t id, const char *status, const char *body) {
    const tenon_frame reply = {
        .kind = TENON_FRAME_REPLY,
        .is_last = true,
        .id = id,
        .line = tenon_span_of(status),
        .body = tenon_span_of(body),
    };
    tenon_send_frame(peer, &reply);
}

tenon_json tenon_call_json(const tenon_call *call) {
    if (call->received.has_overflowed) return (tenon_json){0};
    return tenon_json_parse(tenon_buffer_span(&call->received));
}

tenon_json tenon_call_result(const tenon_call *call) {
    return tenon_json_get(tenon_call_json(call), "result");
}

tenon_json tenon_call_error(const tenon_call *call) {
    return tenon_json_get(tenon_call_json(call), "error");
}
