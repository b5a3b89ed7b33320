// A connection's life, and where each frame that comes in goes.

#include "link.h"

#define LARGEST_WINDOW (UINT32_C(16) << 20)
enum { LONGEST_PATIENCE = 3600, CODE_SIZE = 32 };

static bool is_unset_or_within(uint32_t value, uint32_t least, uint32_t most) {
    return value == 0 || (value >= least && value <= most);
}

static bool is_set_up(const tenon_peer *peer) {
    return peer->send && peer->outbox && peer->outbox_size >= TENON_SMALLEST_FRAME &&
           (!peer->signer || (peer->signer->sign && peer->workspace)) &&
           is_unset_or_within(peer->frame, TENON_SMALLEST_FRAME, TENON_LARGEST_FRAME) &&
           is_unset_or_within(peer->window, TENON_SMALLEST_FRAME, LARGEST_WINDOW) &&
           peer->patience <= LONGEST_PATIENCE;
}

tenon_status tenon_peer_open(tenon_peer *peer) {
    tenon_peer_close(peer);
    if (!is_set_up(peer)) return TENON_INVALID;
    peer->is_webrtc = false;
    peer->state = TENON_PEER_AWAITING_CHALLENGE;
    return TENON_OK;
}

static bool hash(const tenon_sha256 *sha256, tenon_span bytes, uint8_t digest[TENON_DIGEST_SIZE]) {
    return sha256->begin(sha256->user) && sha256->add(sha256->user, bytes) &&
           sha256->finish(sha256->user, digest);
}

tenon_status tenon_peer_open_webrtc(tenon_peer *peer, const tenon_sha256 *sha256, tenon_span offer,
                                    tenon_span answer) {
    if (!hash(sha256, offer, peer->offer_digest) || !hash(sha256, answer, peer->answer_digest)) {
        return TENON_CRYPTO_FAILED;
    }
    const tenon_status status = tenon_peer_open(peer);
    peer->is_webrtc = true;
    return status;
}

void tenon_peer_close(tenon_peer *peer) {
    peer->state = TENON_PEER_CLOSED;
    peer->tools = peer->voice = (tenon_hook){0};
    while (peer->calls) tenon_call_end(peer->calls, TENON_DISCONNECTED);
}

static tenon_status take_goodbye(tenon_peer *peer, tenon_json error) {
    const tenon_json code = tenon_json_get(error, "code");
    peer->state = TENON_PEER_CLOSED;
    if (peer->on_goodbye) peer->on_goodbye(peer, error);
    const bool may_pass = tenon_json_is(code, "unavailable") ||
                          tenon_json_is(code, "too_many_calls") || tenon_json_is(code, "conflict");
    return may_pass ? TENON_DISCONNECTED : TENON_REFUSED;
}

static tenon_status take_pairing(tenon_peer *peer, tenon_json pairing) {
    char code[CODE_SIZE];
    uint32_t expires_in = 0;
    if (!tenon_json_copy(tenon_json_get(pairing, "code"), code, sizeof code) ||
        !tenon_span_number(tenon_json_get(pairing, "expires_in").source, &expires_in)) {
        return TENON_MALFORMED;
    }
    if (peer->on_pairing) peer->on_pairing(peer, code, expires_in);
    return TENON_OK;
}

static tenon_status take_welcome(tenon_peer *peer, tenon_json welcome) {
    peer->state = TENON_PEER_READY;
    if (peer->on_welcome) peer->on_welcome(peer, welcome);
    return TENON_OK;
}

static tenon_status take_event(tenon_peer *peer, const tenon_frame *event) {
    const tenon_json data = tenon_json_parse(event->body);
    const bool is_new = peer->state == TENON_PEER_AWAITING_CHALLENGE;
    const bool is_waiting = peer->state == TENON_PEER_AWAITING_WELCOME;
    if (tenon_span_is(event->line, "challenge")) {
        return is_new ? tenon_greet(peer, data) : TENON_MALFORMED;
    }
    if (tenon_span_is(event->line, "pairing")) {
        return is_waiting ? take_pairing(peer, data) : TENON_MALFORMED;
    }
    if (tenon_span_is(event->line, "welcome")) {
        return is_waiting ? take_welcome(peer, data) : TENON_MALFORMED;
    }
    if (tenon_span_is(event->line, "goodbye")) {
        return take_goodbye(peer, tenon_json_get(data, "error"));
    }
    if (peer->voice.take) peer->voice.take(peer, peer->voice.self, event);
    if (peer->on_event) peer->on_event(peer, event->line, data);
    return TENON_OK;
}

static tenon_status take_call(tenon_peer *peer, const tenon_frame *call) {
    if (peer->state != TENON_PEER_READY || call->id % 2 == 1) return TENON_MALFORMED;
    if (peer->tools.take) {
        peer->tools.take(peer, peer->tools.self, call);
    } else {
        tenon_call_refuse(peer, call->id, "404", TENON_ERROR_BODY("the device has no tools"));
    }
    return TENON_OK;
}

static tenon_status take_frame(tenon_peer *peer, const tenon_frame *frame) {
    switch (frame->kind) {
    case TENON_FRAME_EVENT: return take_event(peer, frame);
    case TENON_FRAME_CALL: return take_call(peer, frame);
    case TENON_FRAME_REPLY:
    case TENON_FRAME_DATA:
    case TENON_FRAME_CANCEL:
    case TENON_FRAME_CREDIT: return tenon_call_route(peer, frame);
    case TENON_FRAME_NOTE:
        if (peer->on_note) peer->on_note(peer, frame);
        break;
    case TENON_FRAME_AUDIO:
        if (peer->voice.take) peer->voice.take(peer, peer->voice.self, frame);
        break;
    case TENON_FRAME_OTHER: break;
    }
    return TENON_OK;
}

tenon_status tenon_peer_receive(tenon_peer *peer, tenon_span message) {
    tenon_frame frame;
    tenon_status status = TENON_DISCONNECTED;
    if (peer->state != TENON_PEER_CLOSED) status = tenon_frame_decode(message, &frame);
    if (status == TENON_OK) status = take_frame(peer, &frame);
    if (status == TENON_OK && peer->state == TENON_PEER_CLOSED) status = TENON_DISCONNECTED;
    if (status != TENON_OK) tenon_peer_close(peer);
    return status;
}
