// What every fuzz target uses. Each is a program of its own, which `cargo xtask fuzz` runs.

#ifndef FUZZ_H
#define FUZZ_H

#include <tenon.h>

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);

static inline bool are_equal(tenon_span one, tenon_span other) {
    return one.size == other.size && (one.size == 0 || memcmp(one.data, other.data, one.size) == 0);
}

// From a copy with nothing after it, so that ASan sees a read past its end, and one after the call.
static inline tenon_status receive(tenon_peer *peer, tenon_span message) {
    char *copy = message.size > 0 ? malloc(message.size) : NULL;
    if (copy) memcpy(copy, message.data, message.size);
    const tenon_status status = tenon_peer_receive(peer, (tenon_span){copy, message.size});
    free(copy);
    return status;
}

// A transport that holds the peer to the protocol.
static inline bool check_sent(void *user, tenon_span message, bool may_drop) {
    (void)user;
    tenon_frame frame;
    const tenon_status status = tenon_frame_decode(message, &frame);
    assert(status == TENON_OK && message.size <= TENON_SMALLEST_FRAME);
    assert(may_drop == (frame.kind == TENON_FRAME_NOTE || frame.kind == TENON_FRAME_AUDIO));
    return true;
}

#endif
