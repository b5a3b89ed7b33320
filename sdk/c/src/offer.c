// Whether an offered image may be installed. No connection comes into it.

#include "tenon/update.h"

#include <string.h>

enum { VERSION_PARTS = 3, SIGNED_TEXT_SIZE = 224 };

typedef struct {
    uint32_t parts[VERSION_PARTS];
} version;

static bool read_version(const char *text, version *read) {
    tenon_span rest = tenon_span_of(text);
    return tenon_span_number(tenon_span_cut(&rest, '.'), &read->parts[0]) &&
           tenon_span_number(tenon_span_cut(&rest, '.'), &read->parts[1]) &&
           tenon_span_number(rest, &read->parts[2]);
}

static bool is_newer(const version *one, const version *other) {
    for (size_t i = 0; i < VERSION_PARTS; i++) {
        if (one->parts[i] != other->parts[i]) return one->parts[i] > other->parts[i];
    }
    return false;
}

static void append_version_line(tenon_buffer *text, const version *written) {
    for (size_t i = 0; i < VERSION_PARTS; i++) {
        tenon_append_byte(text, i == 0 ? '\n' : '.');
        tenon_append_number(text, written->parts[i]);
    }
}

static bool read_hex(tenon_json text, uint8_t *bytes, size_t size) {
    char digits[2 * TENON_SIGNATURE_SIZE + 1];
    return tenon_json_copy(text, digits, sizeof digits) &&
           tenon_span_unhex(tenon_span_of(digits), bytes, size);
}

static bool is_signed(const tenon_verifier *verifier, const tenon_buffer *text, tenon_json hex) {
    uint8_t signature[TENON_SIGNATURE_SIZE];
    return !text->has_overflowed && read_hex(hex, signature, sizeof signature) &&
           verifier->verify(verifier->user, tenon_buffer_span(text), signature);
}

static bool read_offer(tenon_update *update, tenon_json json, version *offered) {
    tenon_offer *offer = &update->offer;
    tenon_buffer method = tenon_buffer_on(update->download_method, sizeof update->download_method);
    tenon_append_text(&method, "GET services/ota/http/");
    offer->notes = tenon_json_get(json, "notes");
    return tenon_json_copy(tenon_json_get(json, "version"), offer->version, TENON_VERSION_SIZE) &&
           read_version(offer->version, offered) &&
           tenon_span_number(tenon_json_get(json, "size").source, &offer->size) &&
           offer->size > 0 &&
           read_hex(tenon_json_get(json, "sha256"), offer->sha256, TENON_DIGEST_SIZE) &&
           tenon_json_append(tenon_json_get(json, "path"), &method) && tenon_buffer_text(&method);
}

static bool is_set_up(const tenon_update *update) {
    return update->model && update->verifier.verify;
}

static tenon_status judge(tenon_update *update, tenon_json json) {
    tenon_offer *offer = &update->offer;
    version running;
    version offered;
    char model[TENON_MODEL_SIZE];
    if (!is_set_up(update) || !read_version(update->version, &running)) return TENON_INVALID;
    if (tenon_json_type_of(json) == TENON_JSON_NULL) return TENON_UP_TO_DATE;
    if (!read_offer(update, json, &offered)) return TENON_MALFORMED;
    if (!tenon_json_copy(tenon_json_get(json, "model"), model, sizeof model) ||
        !tenon_span_is_like(tenon_span_of(model), update->model)) {
        return TENON_WRONG_MODEL;
    }

    char memory[SIGNED_TEXT_SIZE];
    tenon_buffer text = tenon_buffer_on(memory, sizeof memory);
    tenon_append_text(&text, "tenon-firmware-1\n");
    tenon_append_text(&text, model);
    append_version_line(&text, &offered);
    tenon_append_byte(&text, '\n');
    tenon_append_number(&text, offer->size);
    tenon_append_byte(&text, '\n');
    tenon_append_hex(&text, offer->sha256, TENON_DIGEST_SIZE);
    if (!is_signed(&update->verifier, &text, tenon_json_get(json, "signature"))) {
        return TENON_WRONG_SIGNATURE;
    }

    offer->is_rollback = !is_newer(&offered, &running);
    if (offer->is_rollback) {
        const tenon_json order = tenon_json_get(json, "rollback");
        if (tenon_json_type_of(order) != TENON_JSON_TEXT) return TENON_UNORDERED_DOWNGRADE;
        tenon_buffer_clear(&text);
        tenon_append_text(&text, "tenon-rollback-1\n");
        tenon_append_text(&text, model);
        append_version_line(&text, &running);
        append_version_line(&text, &offered);
        if (!is_signed(&update->verifier, &text, order)) return TENON_WRONG_ORDER;
    }
    return offer->size > update->sink.capacity ? TENON_IMAGE_TOO_LARGE : TENON_OK;
}

tenon_status tenon_update_accept(tenon_update *update, tenon_json offer) {
    if (update->call.outcome == TENON_PENDING) return TENON_BUSY;
    update->offer = (tenon_offer){0};
    const tenon_status verdict = judge(update, offer);
    update->is_accepted = verdict == TENON_OK;

    tenon_progress *progress = &update->progress;
    const bool is_begun = memcmp(progress->sha256, update->offer.sha256, TENON_DIGEST_SIZE) == 0 &&
                          progress->size <= update->offer.size;
    if (update->is_accepted && !is_begun) {
        memcpy(progress->sha256, update->offer.sha256, TENON_DIGEST_SIZE);
        progress->size = 0;
    }
    return verdict;
}
