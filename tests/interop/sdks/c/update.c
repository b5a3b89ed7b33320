// One update into image.bin, through a network that makes the trouble that is named.

#include "file_sink.h"
#include "libcrypto.h"
#include "runner.h"

#include <string.h>

enum { DROP_AFTER = 100000, LARGEST_IMAGE = 1 << 20 };

static session device;
static tenon_update update;
static tenon_status outcome;
static size_t image_bytes_taken;

static void keep_outcome(tenon_update *self, tenon_status status) {
    (void)self;
    outcome = status;
}

static bool is_before_the_drop(const tenon_frame *frame) {
    (void)frame;
    return update.progress.size < DROP_AFTER;
}

static void flip_a_bit(tenon_buffer *message) {
    if (message->data[0] != TENON_FRAME_DATA || message->size < TENON_SMALLEST_FRAME) return;
    ((uint8_t *)message->data)[message->size - 1] ^= 1U;
    device.alter = NULL;
}

static void hide_the_order(tenon_buffer *message) {
    static const char name[] = "\"rollback\"";
    for (size_t i = 0; i + strlen(name) <= message->size; i++) {
        if (memcmp(message->data + i, name, strlen(name)) == 0) message->data[i + 1] = '_';
    }
}

static bool count_and_write(void *path, uint32_t offset, tenon_span piece) {
    image_bytes_taken += piece.size;
    return file_sink(path, LARGEST_IMAGE).write(path, offset, piece);
}

static void attempt(void) {
    MUST_DO(tenon_update_check(&update, &device.peer));
    wait_for(&device, &update.call);
    if (outcome != TENON_OK) return;
    MUST_DO(tenon_update_download(&update, &device.peer));
    wait_for(&device, &update.call);
}

void take_update(const char *version, const char *trouble) {
    static uint8_t key[TENON_KEY_SIZE];
    static char memory[1024];
    static char path[] = "image.bin";
    MUST(tenon_span_unhex(tenon_span_of(variable("FIRMWARE_KEY")), key, sizeof key));
    update = (tenon_update){
        .model = variable("DEVICE_MODEL"),
        .version = version,
        .verifier = libcrypto_verifier(key),
        .sha256 = libcrypto_sha256(EVP_MD_CTX_new()),
        .sink = file_sink(path, LARGEST_IMAGE),
        .memory = tenon_buffer_on(memory, sizeof memory),
        .on_checked = keep_outcome,
        .on_downloaded = keep_outcome,
    };
    update.sink.write = count_and_write;
    connect_as_device(&device);
    if (strcmp(trouble, "drop") == 0) device.lets_through = is_before_the_drop;
    if (strcmp(trouble, "flip") == 0) device.alter = flip_a_bit;
    if (strcmp(trouble, "hide_order") == 0) device.alter = hide_the_order;

    int64_t connections = 1;
    for (attempt(); outcome == TENON_DISCONNECTED; attempt()) {
        reconnect(&device);
        connections++;
    }
    EVP_MD_CTX_free(update.sha256.user);
    if (outcome == TENON_OK || tenon_update_is_failure(outcome)) {
        const char *error = outcome == TENON_OK ? NULL : tenon_explain(outcome);
        MUST_DO(tenon_update_report(&device.peer, &device.call, update.offer.version, error));
        MUST_DO(wait_for(&device, &device.call));
    }
    tenon_writer *line = begin_line("update");
    tenon_put_text(line, "outcome", tenon_explain(outcome));
    tenon_put_text(line, "version", update.offer.version);
    tenon_put_integer(line, "written", (int64_t)image_bytes_taken);
    tenon_put_integer(line, "connections", connections);
    end_line();
}
