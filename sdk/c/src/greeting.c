// Answers the host's challenge.

#include "link.h"

static tenon_status sign(const tenon_peer *peer, tenon_json nonce,
                         uint8_t signature[TENON_SIGNATURE_SIZE]) {
    tenon_buffer text = tenon_outbox(peer);
    tenon_append_text(&text, "tenon-device-1\n");
    tenon_append_text(&text, peer->workspace);
    tenon_append_byte(&text, '\n');
    tenon_json_append(nonce, &text);
    if (peer->is_webrtc) {
        tenon_append_text(&text, "\nwebrtc ");
        tenon_append_hex(&text, peer->offer_digest, TENON_DIGEST_SIZE);
        tenon_append_byte(&text, ' ');
        tenon_append_hex(&text, peer->answer_digest, TENON_DIGEST_SIZE);
    } else {
        tenon_append_text(&text, "\nwebsocket");
    }
    if (text.has_overflowed) return TENON_TOO_LARGE;
    const bool is_signed =
        peer->signer->sign(peer->signer->user, tenon_buffer_span(&text), signature);
    return is_signed ? TENON_OK : TENON_CRYPTO_FAILED;
}

static void put_hello(tenon_writer *hello, const tenon_peer *peer,
                      const uint8_t signature[TENON_SIGNATURE_SIZE]) {
    tenon_put_object(hello, NULL);
    if (peer->signer) {
        tenon_put_hex(hello, "key", peer->signer->public_key, TENON_KEY_SIZE);
        tenon_put_hex(hello, "signature", signature, TENON_SIGNATURE_SIZE);
    }
    if (peer->token) tenon_put_text(hello, "token", peer->token);
    if (peer->registration) tenon_put_text(hello, "registration", peer->registration);
    if (peer->pair) tenon_put_flag(hello, "pair", true);
    if (peer->name) tenon_put_text(hello, "name", peer->name);
    if (peer->frame) tenon_put_integer(hello, "frame", peer->frame);
    if (peer->window) tenon_put_integer(hello, "window", peer->window);
    if (peer->patience) tenon_put_integer(hello, "patience", peer->patience);
}

tenon_status tenon_greet(tenon_peer *peer, tenon_json challenge) {
    const tenon_json nonce = tenon_json_get(challenge, "nonce");
    if (tenon_json_type_of(nonce) != TENON_JSON_TEXT) return TENON_MALFORMED;
    uint8_t signature[TENON_SIGNATURE_SIZE] = {0};
    tenon_status status = peer->signer ? sign(peer, nonce, signature) : TENON_OK;
    if (status != TENON_OK) return status;

    // The body is written after its head, so that it needs no memory of its own.
    const tenon_frame frame = {.kind = TENON_FRAME_EVENT, .line = tenon_span_of("hello")};
    tenon_writer hello = {.out = tenon_outbox(peer)};
    tenon_frame_encode(&frame, &hello.out);
    put_hello(&hello, peer, signature);
    tenon_span message;
    status = tenon_writer_finish(&hello, &message);
    if (status != TENON_OK) return status;
    peer->state = TENON_PEER_AWAITING_WELCOME;
    return tenon_transmit(peer, message, false);
}
