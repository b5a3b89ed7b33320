#include "libcrypto.h"
#include "wire.h"

#include <string.h>

static tenon_json firmware;
static uint8_t firmware_key[TENON_KEY_SIZE];
static EVP_MD_CTX *hashing;
static char flash[8];
static tenon_status downloaded;

static bool write_flash(void *user, uint32_t offset, tenon_span piece) {
    (void)user;
    CHECK(offset + piece.size <= sizeof flash);
    memcpy(flash + offset, piece.data, piece.size);
    return !tenon_span_has(piece, '!');
}

static bool read_flash(void *user, uint32_t offset, void *memory, size_t size) {
    (void)user;
    memcpy(memory, flash + offset, size);
    return true;
}

static void keep_outcome(tenon_update *update, tenon_status outcome) {
    (void)update;
    downloaded = outcome;
}

static tenon_update running(const char *version) {
    static char memory[3];
    downloaded = TENON_PENDING;
    return (tenon_update){
        .model = "Lamp",
        .version = version,
        .verifier = libcrypto_verifier(firmware_key),
        .sha256 = libcrypto_sha256(hashing),
        .sink = {sizeof flash, NULL, write_flash, read_flash},
        .memory = tenon_buffer_on(memory, sizeof memory),
        .range = 5,
        .on_downloaded = keep_outcome,
    };
}

// The vector's offer, in which one member may have another value.
static tenon_status offer(tenon_update *update, const char *name, const char *json) {
    static const char *const members[] = {"model", "version", "sha256", "signature", "rollback"};
    char memory[1024];
    tenon_span text;
    tenon_writer writer = tenon_writer_on(memory, sizeof memory);
    tenon_put_object(&writer, NULL);
    if (name) tenon_put_json(&writer, name, tenon_span_of(json));
    for (size_t i = 0; i < COUNT(members); i++) {
        tenon_put_json(&writer, members[i], tenon_json_get(firmware, members[i]).source);
    }
    tenon_put_integer(&writer, "size", (int64_t)strlen(text_at(firmware, "image")));
    tenon_put_text(&writer, "path", "firmware/lamp");
    CHECK(tenon_writer_finish(&writer, &text) == TENON_OK);
    return tenon_update_accept(update, tenon_json_parse(text));
}

static void each_refusal_has_its_cause(void) {
    static const struct {
        const char *version, *name, *json;
        tenon_status verdict;
    } cases[] = {
        {"1.3.10", NULL, NULL, TENON_OK},
        {"1.5.0", NULL, NULL, TENON_OK},
        {"1.10.0", NULL, NULL, TENON_WRONG_ORDER},
        {"1.4.0", NULL, NULL, TENON_WRONG_ORDER},
        {"1.5.0", "rollback", "null", TENON_UNORDERED_DOWNGRADE},
        {"1.4.0", "rollback", "null", TENON_UNORDERED_DOWNGRADE},
        {"1.0.0", "model", "\"kettle\"", TENON_WRONG_MODEL},
        {"1.0.0", "version", "\"1.4.1\"", TENON_WRONG_SIGNATURE},
        {"1.0.0", "size", "7", TENON_WRONG_SIGNATURE},
        {"1.0.0", "sha256",
         "\"00000000000000000000000000000000"
         "00000000000000000000000000000000\"",
         TENON_WRONG_SIGNATURE},
        {"1.0.0", "signature", "\"\"", TENON_WRONG_SIGNATURE},
        {"1.0.0", "size", "4294967304", TENON_MALFORMED},
        {"1.0.0", "version", "\"1.4.0.\"", TENON_MALFORMED},
        {"1.0", NULL, NULL, TENON_INVALID},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        tenon_update update = running(cases[i].version);
        CHECK(offer(&update, cases[i].name, cases[i].json) == cases[i].verdict);
        const tenon_status download = tenon_update_download(&update, &ready_wire()->peer);
        CHECK(download == (cases[i].verdict == TENON_OK ? TENON_OK : TENON_INVALID));
    }
    tenon_update update = running("1.0.0");
    update.sink.capacity--;
    CHECK(offer(&update, NULL, NULL) == TENON_IMAGE_TOO_LARGE);
    CHECK(tenon_update_accept(&update, json_of("null")) == TENON_UP_TO_DATE);
}

static void a_path_is_bounded(void) {
    for (size_t length = 233; length <= 234; length++) {
        char json[256] = {0};
        memset(json, 'x', length + 1);
        json[0] = json[length + 1] = '"';
        tenon_update update = running("1.0.0");
        CHECK(offer(&update, "path", json) == (length == 233 ? TENON_OK : TENON_MALFORMED));
    }
}

static wire *downloading(tenon_update *update, const char *range) {
    wire *host = ready_wire();
    CHECK(offer(update, NULL, NULL) == TENON_OK);
    CHECK(tenon_update_download(update, &host->peer) == TENON_OK);
    CHECK(tenon_span_is(tenon_frame_field(&host->last, "range"), range));
    return host;
}

static void a_download_resumes_after_a_restart(void) {
    tenon_update first = running("1.0.0");
    wire *host = downloading(&first, "bytes=0-4");
    host_replies(host, &first.call, "206\ncontent-range: bytes 0-4/8", NULL);
    host_continues(host, first.call.id, tenon_span_of("fi"), false);
    tenon_peer_close(&host->peer);
    CHECK(downloaded == TENON_DISCONNECTED && !tenon_update_is_failure(downloaded));

    tenon_update second = running("1.0.0");
    second.progress = first.progress;
    host = downloading(&second, "bytes=2-6");
    host_replies(host, &second.call, "206\ncontent-range: bytes 2-6/8", "rmwar");
    host_replies(host, &second.call, "206\ncontent-range: bytes 7-7/8", "e");
    CHECK(downloaded == TENON_OK);

    tenon_update whole = running("1.0.0");
    whole.progress = second.progress;
    host_replies(downloading(&whole, "bytes=7-7"), &whole.call, "206\ncontent-range: bytes 7-7/8",
                 "?");
    CHECK(downloaded == TENON_OK && memcmp(flash, "firmware", sizeof flash) == 0);
}

static void the_progress_of_another_image_is_forgotten(void) {
    tenon_update update = running("1.0.0");
    update.progress = (tenon_progress){.sha256 = {1}, .size = 3};
    downloading(&update, "bytes=0-4");
}

static void a_bad_range_ends_the_download(void) {
    static const struct {
        const char *head, *body;
        tenon_status outcome;
    } cases[] = {
        {"206\ncontent-range: bytes 0-7/8", "firmwarz", TENON_WRONG_HASH},
        {"206\ncontent-range: bytes 0-7/8", "firmwar!", TENON_STORAGE_FAILED},
        {"206\ncontent-range: bytes 0-7/8", "firmware and more", TENON_MALFORMED},
        {"206\ncontent-range: bytes 0-7/8", "", TENON_MALFORMED},
        {"206\ncontent-range: bytes 1-7/8", "irmware", TENON_MALFORMED},
        {"409", "{}", TENON_REFUSED},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        tenon_update update = running("1.0.0");
        update.range = 0;
        host_replies(downloading(&update, "bytes=0-7"), &update.call, cases[i].head, cases[i].body);
        CHECK(downloaded == cases[i].outcome && update.progress.size == 0);
    }
}

void test_updates(tenon_json vectors) {
    firmware = tenon_json_get(vectors, "firmware");
    memcpy(firmware_key, bytes_at(tenon_json_get(vectors, "signature"), "key").data,
           sizeof firmware_key);
    hashing = EVP_MD_CTX_new();
    RUN(each_refusal_has_its_cause());
    RUN(a_path_is_bounded());
    RUN(a_download_resumes_after_a_restart());
    RUN(the_progress_of_another_image_is_forgotten());
    RUN(a_bad_range_ends_the_download());
    EVP_MD_CTX_free(hashing);
}
