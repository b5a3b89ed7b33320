#include "libcrypto.h"
#include "wire.h"

#include <stdio.h>
#include <string.h>

static wire *device_of(tenon_json vector) {
    static uint8_t seed[TENON_KEY_SIZE];
    static tenon_signer signer;
    memcpy(seed, bytes_at(vector, "seed").data, sizeof seed);
    CHECK(libcrypto_signer(&signer, seed));
    wire *device = new_wire();
    device->peer.signer = &signer;
    device->peer.workspace = text_at(vector, "workspace");
    return device;
}

static tenon_json hello_of(wire *device, tenon_json vector) {
    char challenge[128];
    snprintf(challenge, sizeof challenge, "{\"nonce\": \"%s\"}", text_at(vector, "nonce"));
    CHECK(host_tells(device, "challenge", challenge) == TENON_OK);
    CHECK(tenon_span_is(device->last.line, "hello"));
    return tenon_json_parse(device->last.body);
}

static void a_websocket_is_signed_for(tenon_json vector) {
    wire *device = device_of(vector);
    device->peer.name = "a \"lamp\"";
    CHECK(tenon_peer_open(&device->peer) == TENON_OK);
    const tenon_json hello = hello_of(device, vector);
    CHECK(tenon_json_is(tenon_json_get(hello, "key"), text_at(vector, "key")));
    CHECK(tenon_json_is(tenon_json_get(hello, "signature"), text_at(vector, "signature")));
    CHECK(tenon_json_is(tenon_json_get(hello, "name"), device->peer.name));
}

static void webrtc_is_bound_to_its_offer_and_answer(tenon_json vector, tenon_json webrtc) {
    wire *device = device_of(vector);
    const tenon_sha256 sha256 = libcrypto_sha256(EVP_MD_CTX_new());
    const tenon_span offer = tenon_span_of(text_at(webrtc, "offer"));
    const tenon_span answer = tenon_span_of(text_at(webrtc, "answer"));
    CHECK(tenon_peer_open_webrtc(&device->peer, &sha256, offer, answer) == TENON_OK);
    EVP_MD_CTX_free(sha256.user);
    const tenon_json hello = hello_of(device, vector);
    CHECK(tenon_json_is(tenon_json_get(hello, "signature"), text_at(webrtc, "signature")));
}

static void nothing_is_sent_before_the_welcome(tenon_json vector) {
    wire *device = device_of(vector);
    CHECK(tenon_peer_open(&device->peer) == TENON_OK);
    hello_of(device, vector);
    CHECK(tenon_peer_tell(&device->peer, "early", tenon_span_of("{}")) == TENON_DISCONNECTED);
    CHECK(host_tells(device, "challenge", "{\"nonce\": \"another\"}") == TENON_MALFORMED);
    CHECK(device->sent == 1 && device->peer.state == TENON_PEER_CLOSED);
}

static void a_goodbye_tells_whether_to_come_back(void) {
    CHECK(host_tells(ready_wire(), "goodbye", "{\"error\": {\"code\": \"conflict\"}}") ==
          TENON_DISCONNECTED);
    CHECK(host_tells(ready_wire(), "goodbye", "{\"error\": {\"code\": \"forbidden\"}}") ==
          TENON_REFUSED);
}

static void settings_that_cannot_work_are_refused(void) {
    wire *device = new_wire();
    device->peer.frame = TENON_SMALLEST_FRAME - 1;
    CHECK(tenon_peer_open(&device->peer) == TENON_INVALID);

    char token[TENON_SMALLEST_FRAME] = {0};
    memset(token, 't', sizeof token - 1);
    device = new_wire();
    device->peer.token = token;
    CHECK(tenon_peer_open(&device->peer) == TENON_OK);
    CHECK(host_tells(device, "challenge", "{\"nonce\": \"1\"}") == TENON_TOO_LARGE);
}

void test_greeting(tenon_json vectors) {
    const tenon_json vector = tenon_json_get(vectors, "signature");
    const tenon_json webrtc = tenon_json_get(vectors, "webrtc_signature");
    RUN(a_websocket_is_signed_for(vector));
    RUN(webrtc_is_bound_to_its_offer_and_answer(vector, webrtc));
    RUN(nothing_is_sent_before_the_welcome(vector));
    RUN(a_goodbye_tells_whether_to_come_back());
    RUN(settings_that_cannot_work_are_refused());
}
