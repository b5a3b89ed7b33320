// Gathers readings into a batch for the service `telemetry`.

#ifndef TENON_TELEMETRY_H
#define TENON_TELEMETRY_H

#include "tenon/call.h"
#include "tenon/writer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_MOST_READINGS = 1000, TENON_LARGEST_BATCH = 65536 };

// A text, or else a flag, or else a number.
typedef struct {
    // A name within `battery`, `position`, `network`, `system` or `custom`: `battery.percent`.
    const char *metric;
    const char *text;
    // 3710 at 3 places is 3.71.
    int64_t value;
    uint8_t places;
    bool is_flag;
} tenon_measure;

typedef struct {
    // To read.
    size_t readings;
    // The library's own.
    tenon_writer writer;
} tenon_batch;

// An empty one, which uses up to TENON_LARGEST_BATCH bytes of the memory.
tenon_batch tenon_batch_on(void *memory, size_t capacity);
// Adds one reading whole, or nothing. `at` is in milliseconds, by any clock that runs on.
tenon_status tenon_batch_add(tenon_batch *batch, int64_t at, const tenon_measure *measures,
                             size_t count);

// `now` is by the same clock. The batch stays as it is, to be added to or sent again.
// The call's result has `stored`, `dropped` and `causes`.
tenon_status tenon_batch_send(const tenon_batch *batch, int64_t now, tenon_peer *peer,
                              tenon_call *call);
// With no reply, where a loss does not matter. It has to fit in the outbox.
tenon_status tenon_batch_note(const tenon_batch *batch, int64_t now, tenon_peer *peer);

#ifdef __cplusplus
}
#endif

#endif
