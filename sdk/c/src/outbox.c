// Hands frames to the transport.

#include "link.h"

tenon_buffer tenon_outbox(const tenon_peer *peer) {
    const size_t size = peer->outbox_size;
    return tenon_buffer_on(peer->outbox, size < TENON_LARGEST_FRAME ? size : TENON_LARGEST_FRAME);
}

tenon_status tenon_transmit(tenon_peer *peer, tenon_span message, bool may_drop) {
    if (peer->send(peer->user, message, may_drop)) return TENON_OK;
    peer->state = TENON_PEER_CLOSED;
    return TENON_DISCONNECTED;
}

tenon_status tenon_send_frame(tenon_peer *peer, const tenon_frame *frame) {
    if (!peer || peer->state != TENON_PEER_READY) return TENON_DISCONNECTED;
    tenon_buffer message = tenon_outbox(peer);
    const tenon_status status = tenon_frame_encode(frame, &message);
    if (status != TENON_OK) return status;
    const bool may_drop = frame->kind == TENON_FRAME_NOTE || frame->kind == TENON_FRAME_AUDIO;
    return tenon_transmit(peer, tenon_buffer_span(&message), may_drop);
}

tenon_status tenon_peer_tell(tenon_peer *peer, const char *event, tenon_span json) {
    const tenon_frame frame = {
        .kind = TENON_FRAME_EVENT, .line = tenon_span_of(event), .body = json};
    return tenon_send_frame(peer, &frame);
}

tenon_status tenon_peer_note(tenon_peer *peer, const char *method, tenon_span body) {
    const tenon_frame frame = {
        .kind = TENON_FRAME_NOTE, .line = tenon_span_of(method), .body = body};
    return tenon_send_frame(peer, &frame);
}
