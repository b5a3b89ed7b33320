#include "tenon/frame.h"

enum { ID_SIZE = 4, PREFIX_SIZE = 2 + ID_SIZE, HEAD_LENGTH_SIZE = 2, CREDIT_SIZE = 4 };
#define LAST_FLAG 1U

static bool has_head(tenon_frame_kind kind) {
    return kind == TENON_FRAME_CALL || kind == TENON_FRAME_REPLY || kind == TENON_FRAME_EVENT ||
           kind == TENON_FRAME_NOTE;
}

static bool is_utf8(tenon_span text) {
    while (tenon_span_take(&text, tenon_utf8_width(text)).size > 0) {}
    return text.size == 0;
}

static bool is_head(tenon_span line, tenon_span fields) {
    if (line.size == 0 || tenon_span_has(line, '\n')) return false;
    if (!is_utf8(line) || !is_utf8(fields)) return false;
    while (fields.size > 0) {
        const tenon_span field = tenon_span_trim(tenon_span_cut(&fields, '\n'));
        if (field.size > 0 && !tenon_span_has(field, ':')) return false;
    }
    return true;
}

static size_t head_size(const tenon_frame *frame) {
    return frame->line.size + (frame->fields.size > 0 ? 1 + frame->fields.size : 0);
}

static bool take_big_endian(tenon_span *rest, size_t size, uint32_t *number) {
    const tenon_span bytes = tenon_span_take(rest, size);
    *number = 0;
    for (size_t i = 0; i < bytes.size; i++) *number = *number << 8 | (uint8_t)bytes.data[i];
    return bytes.size == size;
}

static void append_big_endian(tenon_buffer *message, size_t size, uint32_t number) {
    while (size-- > 0) tenon_append_byte(message, (uint8_t)(number >> (8 * size)));
}

static bool take_head(tenon_span *rest, tenon_frame *frame) {
    uint32_t size = 0;
    if (!take_big_endian(rest, HEAD_LENGTH_SIZE, &size)) return false;
    if (size > rest->size || size > TENON_LARGEST_HEAD) return false;
    frame->fields = tenon_span_take(rest, size);
    frame->line = tenon_span_trim(tenon_span_cut(&frame->fields, '\n'));
    return is_head(frame->line, frame->fields);
}

tenon_status tenon_frame_decode(tenon_span message, tenon_frame *frame) {
    uint32_t kind = 0;
    uint32_t flags = 0;
    *frame = (tenon_frame){0};
    if (message.size > TENON_LARGEST_FRAME || !take_big_endian(&message, 1, &kind) ||
        !take_big_endian(&message, 1, &flags) || !take_big_endian(&message, ID_SIZE, &frame->id)) {
        return TENON_MALFORMED;
    }
    frame->kind = kind <= TENON_FRAME_AUDIO ? (tenon_frame_kind)kind : TENON_FRAME_OTHER;
    frame->is_last = (flags & LAST_FLAG) != 0;
    if (has_head(frame->kind) && !take_head(&message, frame)) return TENON_MALFORMED;
    if (kind == TENON_FRAME_CREDIT && !take_big_endian(&message, CREDIT_SIZE, &frame->credit)) {
        return TENON_MALFORMED;
    }
    frame->body = message;
    return TENON_OK;
}

tenon_status tenon_frame_encode(const tenon_frame *frame, tenon_buffer *message) {
    tenon_append_byte(message, frame->kind);
    tenon_append_byte(message, frame->is_last ? LAST_FLAG : 0);
    append_big_endian(message, ID_SIZE, frame->id);
    if (has_head(frame->kind)) {
        if (!is_head(frame->line, frame->fields)) return TENON_INVALID;
        if (head_size(frame) > TENON_LARGEST_HEAD) return TENON_TOO_LARGE;
        append_big_endian(message, HEAD_LENGTH_SIZE, (uint32_t)head_size(frame));
        tenon_append(message, frame->line);
        if (frame->fields.size > 0) tenon_append_byte(message, '\n');
        tenon_append(message, frame->fields);
    }
    if (frame->kind == TENON_FRAME_CREDIT) append_big_endian(message, CREDIT_SIZE, frame->credit);
    tenon_append(message, frame->body);
    return message->has_overflowed ? TENON_TOO_LARGE : TENON_OK;
}

size_t tenon_frame_overhead(const tenon_frame *frame) {
    if (has_head(frame->kind)) return PREFIX_SIZE + HEAD_LENGTH_SIZE + head_size(frame);
    return frame->kind == TENON_FRAME_CREDIT ? PREFIX_SIZE + CREDIT_SIZE : PREFIX_SIZE;
}

tenon_span tenon_frame_field(const tenon_frame *frame, const char *name) {
    for (tenon_span rest = frame->fields; rest.size > 0;) {
        tenon_span field = tenon_span_cut(&rest, '\n');
        const tenon_span found = tenon_span_trim(tenon_span_cut(&field, ':'));
        if (tenon_span_is_like(found, name)) return tenon_span_trim(field);
    }
    return (tenon_span){0};
}
