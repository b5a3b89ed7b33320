// The frames of the peer protocol, to and from bytes.

#ifndef TENON_FRAME_H
#define TENON_FRAME_H

#include "tenon/status.h"
#include "tenon/text.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_SMALLEST_FRAME = 512, TENON_LARGEST_FRAME = 16384, TENON_LARGEST_HEAD = 4096 };

typedef enum {
    // Of a later version of the protocol.
    TENON_FRAME_OTHER,
    TENON_FRAME_CALL,
    TENON_FRAME_REPLY,
    TENON_FRAME_DATA,
    TENON_FRAME_CANCEL,
    TENON_FRAME_CREDIT,
    TENON_FRAME_EVENT,
    TENON_FRAME_NOTE,
    TENON_FRAME_AUDIO
} tenon_frame_kind;

typedef struct {
    tenon_frame_kind kind;
    bool is_last;
    // A call's, or a sound's sequence number.
    uint32_t id;
    uint32_t credit;
    tenon_span line;
    // Each as `name: value`, with `\n` between them.
    tenon_span fields;
    tenon_span body;
} tenon_frame;

// The frame points into the message.
tenon_status tenon_frame_decode(tenon_span message, tenon_frame *frame);
tenon_status tenon_frame_encode(const tenon_frame *frame, tenon_buffer *message);
// The bytes that come before its body.
size_t tenon_frame_overhead(const tenon_frame *frame);
// Its `data` is NULL if there is no such field.
tenon_span tenon_frame_field(const tenon_frame *frame, const char *name);

#ifdef __cplusplus
}
#endif

#endif
