// Verified updates from the service `ota`. Nothing that the host says is trusted.

#ifndef TENON_UPDATE_H
#define TENON_UPDATE_H

#include "tenon/call.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_VERSION_SIZE = 33, TENON_MODEL_SIZE = 65, TENON_USUAL_RANGE = 65536 };

// Where an image goes. Each function gives false if it has failed.
typedef struct {
    uint32_t capacity;
    void *user;
    // The pieces come in order. One at 0 begins a new image.
    bool (*write)(void *user, uint32_t offset, tenon_span piece);
    // The hash is of what this gives, so it also covers the storage and an earlier boot's part.
    bool (*read)(void *user, uint32_t offset, void *memory, size_t size);
} tenon_sink;

// How much the sink holds, and of which image. Store it to resume after a restart.
typedef struct {
    uint8_t sha256[TENON_DIGEST_SIZE];
    uint32_t size;
} tenon_progress;

typedef struct {
    // Also of one that was refused, to report it by. Empty if the offer could not be read.
    char version[TENON_VERSION_SIZE];
    uint32_t size;
    uint8_t sha256[TENON_DIGEST_SIZE];
    bool is_rollback;
    // Unsigned text, which lasts until the download begins.
    tenon_json notes;
} tenon_offer;

typedef struct tenon_update tenon_update;

// Zero it, and set the first part.
struct tenon_update {
    // Of the firmware that runs. A version is three numbers, as in 1.4.0.
    const char *model;
    const char *version;
    tenon_verifier verifier;
    tenon_sha256 sha256;
    tenon_sink sink;
    // For the host's offer, which has about 700 bytes and its notes.
    tenon_buffer memory;
    // The bytes to ask for at a time, which have to arrive in 30 s. 0 is TENON_USUAL_RANGE.
    uint32_t range;
    tenon_progress progress;

    void *user;
    // TENON_OK with a genuine `offer`, TENON_UP_TO_DATE, or why there is none.
    void (*on_checked)(tenon_update *update, tenon_status outcome);
    // Only with TENON_OK may the sink's image be run.
    void (*on_downloaded)(tenon_update *update, tenon_status outcome);

    // To read. The call can be cancelled, and has any refusal by the host.
    tenon_offer offer;
    tenon_call call;

    // The library's own.
    bool is_accepted;
    uint32_t range_start;
    uint32_t range_end;
    char download_method[256];
};

tenon_status tenon_update_check(tenon_update *update, tenon_peer *peer);
// What a check does with its result, for an offer that has come some other way.
tenon_status tenon_update_accept(tenon_update *update, tenon_json offer);
// Fetches what the sink lacks of the accepted offer. So to resume, call it again.
tenon_status tenon_update_download(tenon_update *update, tenon_peer *peer);

// Whether the fault is the image's or the device's, and not the connection's or the host's.
bool tenon_update_is_failure(tenon_status outcome);
// Tells that `version` runs, or with an `error` of up to 200 bytes that it has failed.
tenon_status tenon_update_report(tenon_peer *peer, tenon_call *call, const char *version,
                                 const char *error);

#ifdef __cplusplus
}
#endif

#endif
