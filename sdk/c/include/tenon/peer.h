// One connection to a host: its greeting, its events and its notes.
//
// Nothing here waits, locks or keeps time. A peer and all that uses it belong to one task. The
// `on_` callbacks may be NULL, run only within `tenon_peer_receive`, `tenon_peer_close` and the
// two that open, and may call anything but those. What they are given lasts until they return.

#ifndef TENON_PEER_H
#define TENON_PEER_H

#include "tenon/crypto.h"
#include "tenon/frame.h"
#include "tenon/json.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_peer tenon_peer;
typedef struct tenon_call tenon_call;

typedef enum {
    TENON_PEER_CLOSED,
    TENON_PEER_AWAITING_CHALLENGE,
    TENON_PEER_AWAITING_WELCOME,
    TENON_PEER_READY
} tenon_peer_state;

// How tools and a voice get their frames, so that firmware links only what it uses.
typedef struct {
    void *self;
    void (*take)(tenon_peer *peer, void *self, const tenon_frame *frame);
} tenon_hook;

// Zero it, and set what is needed of the first part.
struct tenon_peer {
    // As in the URL.
    const char *workspace;
    // A device has a key. A token can stand in its place.
    const tenon_signer *signer;
    const char *token;
    // For a key that the host does not know: a token to join by, or else to wait with a code.
    const char *registration;
    bool pair;
    const char *name;

    // The largest message that the transport takes in, the bytes of one body that may be under
    // way, and the seconds of silence that the host allows. 0 leaves each at the host's default.
    uint16_t frame;
    uint32_t window;
    uint16_t patience;

    // Each outgoing frame is made here. It has at least TENON_SMALLEST_FRAME bytes.
    void *outbox;
    size_t outbox_size;

    void *user;
    // Sends or copies one binary message. False means that the connection is lost.
    bool (*send)(void *user, tenon_span message, bool may_drop);
    void (*on_pairing)(tenon_peer *peer, const char *code, uint32_t expires_in);
    // It has `who`, `name` and `agent`.
    void (*on_welcome)(tenon_peer *peer, tenon_json welcome);
    // It has `code`, `message` and `hint`.
    void (*on_goodbye)(tenon_peer *peer, tenon_json error);
    // Every other event, and any note.
    void (*on_event)(tenon_peer *peer, tenon_span name, tenon_json data);
    void (*on_note)(tenon_peer *peer, const tenon_frame *note);

    // To read.
    tenon_peer_state state;

    // The library's own.
    bool is_webrtc;
    uint8_t offer_digest[TENON_DIGEST_SIZE];
    uint8_t answer_digest[TENON_DIGEST_SIZE];
    uint32_t calls_made;
    tenon_call *calls;
    tenon_hook tools;
    tenon_hook voice;
};

// Once the transport has connected, and again for each new connection.
tenon_status tenon_peer_open(tenon_peer *peer);
// `offer` and `answer` are the bodies of the request and the reply that have set it up.
tenon_status tenon_peer_open_webrtc(tenon_peer *peer, const tenon_sha256 *sha256, tenon_span offer,
                                    tenon_span answer);

// Takes one whole message. With anything but TENON_OK the peer has closed, so close the
// transport. After TENON_DISCONNECTED, connect again. Any other cause would be repeated.
tenon_status tenon_peer_receive(tenon_peer *peer, tenon_span message);
// Once the transport has ended, or `send` has failed. Open calls end with TENON_DISCONNECTED.
void tenon_peer_close(tenon_peer *peer);

// Each of these has to fit in the outbox.
tenon_status tenon_peer_tell(tenon_peer *peer, const char *event, tenon_span json);
tenon_status tenon_peer_note(tenon_peer *peer, const char *method, tenon_span body);

#ifdef __cplusplus
}
#endif

#endif
