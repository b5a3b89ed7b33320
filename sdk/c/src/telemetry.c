#include "tenon/telemetry.h"

#define REPORT "POST services/telemetry/methods/report"

// Puts those of the measures that are in the group, and gives their number.
static size_t put_group(tenon_writer *writer, const char *group, const tenon_measure *measures,
                        size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const tenon_measure *measure = &measures[i];
        tenon_span name = tenon_span_of(measure->metric);
        if (!tenon_span_is(tenon_span_cut(&name, '.'), group) || name.size == 0) continue;
        if (found++ == 0) tenon_put_object(writer, group);
        if (measure->text) {
            tenon_put_text(writer, name.data, measure->text);
        } else if (measure->is_flag) {
            tenon_put_flag(writer, name.data, measure->value != 0);
        } else {
            tenon_put_decimal(writer, name.data, measure->value, measure->places);
        }
    }
    if (found > 0) tenon_put_end(writer);
    return found;
}

// On a copy of the writer, so that the next reading takes the place of this ending.
static tenon_status seal(tenon_writer writer, int64_t now, tenon_span *body) {
    tenon_put_end(&writer);
    tenon_put_integer(&writer, "sent_at", now);
    return tenon_writer_finish(&writer, body);
}

tenon_batch tenon_batch_on(void *memory, size_t capacity) {
    const size_t used = capacity < TENON_LARGEST_BATCH ? capacity : TENON_LARGEST_BATCH;
    tenon_batch batch = {.writer = tenon_writer_on(memory, used)};
    tenon_put_object(&batch.writer, NULL);
    tenon_put_array(&batch.writer, "readings");
    return batch;
}

tenon_status tenon_batch_add(tenon_batch *batch, int64_t at, const tenon_measure *measures,
                             size_t count) {
    static const char groups[][sizeof "position"] = {
        "battery", "position", "network", "system", "custom",
    };
    if (batch->readings == TENON_MOST_READINGS) return TENON_TOO_LARGE;
    tenon_writer longer = batch->writer;
    size_t known = 0;
    tenon_put_object(&longer, NULL);
    tenon_put_integer(&longer, "at", at);
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        known += put_group(&longer, groups[i], measures, count);
    }
    tenon_put_end(&longer);
    if (at < 0 || known != count) return TENON_INVALID;

    tenon_span body;
    const tenon_status status = seal(longer, INT64_MAX, &body);
    if (status != TENON_OK) return status;
    batch->writer = longer;
    batch->readings++;
    return TENON_OK;
}

tenon_status tenon_batch_send(const tenon_batch *batch, int64_t now, tenon_peer *peer,
                              tenon_call *call) {
    tenon_request request = {.method = REPORT};
    const tenon_status status = seal(batch->writer, now, &request.body);
    return status == TENON_OK ? tenon_call_start(call, peer, &request) : status;
}

tenon_status tenon_batch_note(const tenon_batch *batch, int64_t now, tenon_peer *peer) {
    tenon_span body;
    const tenon_status status = seal(batch->writer, now, &body);
    return status == TENON_OK ? tenon_peer_note(peer, REPORT, body) : status;
}
