// Follows server-sent events, such as a thread's, and resumes where it was.

#ifndef TENON_STREAM_H
#define TENON_STREAM_H

#include "tenon/call.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_EVENT_LABEL_SIZE = 64 };

typedef struct {
    // Empty for an event that is not stored.
    tenon_span id;
    tenon_span name;
    // Absent if it was too large for the stream's `data`.
    tenon_json data;
} tenon_event;

typedef struct tenon_stream tenon_stream;

// Zero it, and set the first part.
struct tenon_stream {
    // Room for one event's data, or for the host's refusal.
    tenon_buffer data;
    void *user;
    void (*on_event)(tenon_stream *stream, const tenon_event *event);
    void (*on_end)(tenon_stream *stream, tenon_status cause);
    // The stream begins after this event, if it is not empty. It is kept up to date.
    char last_id[TENON_EVENT_LABEL_SIZE];

    // To read, and to cancel.
    tenon_call call;

    // The library's own.
    tenon_buffer field, id, name;
    tenon_buffer *target;
    bool is_in_value;
    bool is_after_colon;
    char field_memory[8];
    char id_memory[TENON_EVENT_LABEL_SIZE - 1];
    char name_memory[TENON_EVENT_LABEL_SIZE];
};

// `method` is as in `GET threads/ID/events`.
tenon_status tenon_stream_open(tenon_stream *stream, tenon_peer *peer, const char *method);

#ifdef __cplusplus
}
#endif

#endif
