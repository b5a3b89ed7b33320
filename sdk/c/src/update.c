// An update's calls: the check, the download by ranges, and the report.

#include "tenon/update.h"

#include "link.h"

#include <string.h>

enum { PARTIAL_CONTENT = 206, LONGEST_ERROR = 200, REPORT_SIZE = 512 };

static void take_offer(tenon_call *call) {
    tenon_update *update = call->user;
    tenon_status outcome = call->outcome;
    if (outcome == TENON_OK) outcome = tenon_update_accept(update, tenon_call_result(call));
    if (update->on_checked) update->on_checked(update, outcome);
}

tenon_status tenon_update_check(tenon_update *update, tenon_peer *peer) {
    if (update->call.outcome == TENON_PENDING) return TENON_BUSY;
    update->is_accepted = false;
    update->offer = (tenon_offer){0};
    update->call = (tenon_call){.received = update->memory, .user = update, .on_done = take_offer};
    tenon_writer body = tenon_writer_on(update->memory.data, update->memory.capacity);
    tenon_put_object(&body, NULL);
    tenon_put_text(&body, "model", update->model);
    tenon_put_text(&body, "version", update->version);
    return tenon_call_with(&update->call, peer, "POST services/ota/methods/check", &body);
}

static tenon_status check_image(tenon_update *update) {
    const tenon_sha256 *sha256 = &update->sha256;
    const tenon_buffer *memory = &update->memory;
    uint8_t digest[TENON_DIGEST_SIZE];
    if (!sha256->begin(sha256->user)) return TENON_CRYPTO_FAILED;
    for (uint32_t offset = 0; offset < update->offer.size;) {
        const uint32_t left = update->offer.size - offset;
        const tenon_span piece = {memory->data, left < memory->capacity ? left : memory->capacity};
        if (!update->sink.read(update->sink.user, offset, memory->data, piece.size)) {
            return TENON_STORAGE_FAILED;
        }
        if (!sha256->add(sha256->user, piece)) return TENON_CRYPTO_FAILED;
        offset += (uint32_t)piece.size;
    }
    if (!sha256->finish(sha256->user, digest)) return TENON_CRYPTO_FAILED;
    return memcmp(digest, update->offer.sha256, sizeof digest) == 0 ? TENON_OK : TENON_WRONG_HASH;
}

static void take_range_head(tenon_call *call, const tenon_frame *reply) {
    const tenon_update *update = call->user;
    if (call->status / 100 != 2) return;
    tenon_span place = tenon_frame_field(reply, "content-range");
    uint32_t start = 0;
    if (call->status != PARTIAL_CONTENT || !tenon_span_is(tenon_span_cut(&place, ' '), "bytes") ||
        !tenon_span_number(tenon_span_cut(&place, '-'), &start) || start != update->range_start) {
        tenon_call_abort(call, TENON_MALFORMED);
    }
}

static void take_range_piece(tenon_call *call, tenon_span piece) {
    tenon_update *update = call->user;
    // A sink that is full already has been asked one byte again, which is not written twice.
    if (update->range_start == update->offer.size - 1 &&
        update->progress.size > update->range_start) {
        return;
    }
    if (piece.size > update->range_end - update->progress.size) {
        tenon_call_abort(call, TENON_MALFORMED);
    } else if (!update->sink.write(update->sink.user, update->progress.size, piece)) {
        tenon_call_abort(call, TENON_STORAGE_FAILED);
    } else {
        update->progress.size += (uint32_t)piece.size;
    }
}

static void take_range_end(tenon_call *call) {
    tenon_update *update = call->user;
    tenon_status outcome = call->outcome;
    if (outcome == TENON_OK && update->progress.size != update->range_end) {
        outcome = TENON_MALFORMED;
    }
    if (outcome == TENON_OK && update->progress.size < update->offer.size) {
        outcome = tenon_update_download(update, call->peer);
        if (outcome == TENON_OK) return;
    }
    if (outcome == TENON_OK) outcome = check_image(update);
    if (outcome == TENON_WRONG_HASH || outcome == TENON_STORAGE_FAILED) update->progress.size = 0;
    if (update->on_downloaded) update->on_downloaded(update, outcome);
}

static bool can_store(const tenon_update *update) {
    return update->sink.write && update->sink.read && update->sha256.begin &&
           update->memory.capacity > 0;
}

tenon_status tenon_update_download(tenon_update *update, tenon_peer *peer) {
    if (update->call.outcome == TENON_PENDING) return TENON_BUSY;
    if (!update->is_accepted || !can_store(update)) return TENON_INVALID;
    const uint32_t size = update->offer.size;
    const uint32_t range = update->range ? update->range : TENON_USUAL_RANGE;
    // With nothing left to fetch, the last byte's range still learns of a rollout that has halted.
    update->range_start = update->progress.size < size ? update->progress.size : size - 1;
    update->range_end = size - update->range_start < range ? size : update->range_start + range;

    char memory[sizeof "range: bytes=4294967295-4294967295"];
    tenon_buffer fields = tenon_buffer_on(memory, sizeof memory);
    tenon_append_text(&fields, "range: bytes=");
    tenon_append_number(&fields, update->range_start);
    tenon_append_byte(&fields, '-');
    tenon_append_number(&fields, update->range_end - 1);

    update->offer.notes = (tenon_json){0};
    update->call = (tenon_call){
        .received = update->memory,
        .user = update,
        .on_head = take_range_head,
        .on_data = take_range_piece,
        .on_done = take_range_end,
    };
    const tenon_request request = {
        .method = update->download_method,
        .fields = tenon_buffer_text(&fields),
    };
    return tenon_call_start(&update->call, peer, &request);
}

bool tenon_update_is_failure(tenon_status outcome) {
    return outcome >= TENON_STORAGE_FAILED;
}

tenon_status tenon_update_report(tenon_peer *peer, tenon_call *call, const char *version,
                                 const char *error) {
    char memory[REPORT_SIZE];
    tenon_writer body = tenon_writer_on(memory, sizeof memory);
    tenon_span cause = tenon_span_of(error);
    tenon_put_object(&body, NULL);
    tenon_put_text(&body, "version", version);
    tenon_put_flag(&body, "installed", error == NULL);
    if (error) tenon_put_span(&body, "error", tenon_span_take(&cause, LONGEST_ERROR));
    return tenon_call_with(call, peer, "POST services/ota/methods/report", &body);
}
