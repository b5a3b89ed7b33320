// A lamp that pairs, serves a tool, reports its brightness and takes updates.
// It keeps device.key and firmware.bin in the folder that it runs in.

#include "file_sink.h"
#include "libcrypto.h"
#include "websocket.h"

#include <tenon.h>

#include <fcntl.h>
#include <openssl/rand.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FRAME = 1024, WINDOW = 4096, LARGEST_IMAGE = 4 << 20 };
enum { TICK_MS = 200, REPORT_EVERY_MS = 60000, LONGEST_SILENCE_MS = 60000 };

typedef struct {
    websocket link;
    tenon_peer peer;
    tenon_toolbox toolbox;
    tenon_update update;
    tenon_call declaration, readings, report;
    char version[TENON_VERSION_SIZE];
    int64_t brightness;
    int64_t next_reading_at;
} lamp;

static volatile sig_atomic_t is_stopping;

static void stop(int signal_number) {
    (void)signal_number;
    is_stopping = 1;
}

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void print_text(const char *before, tenon_json text) {
    char copy[FRAME];
    tenon_json_copy(text, copy, sizeof copy);
    printf("%s%s\n", before, copy);
}

static void print_any_refusal(tenon_call *call) {
    if (call->outcome != TENON_REFUSED) return;
    print_text("Refused: ", tenon_json_get(tenon_call_error(call), "message"));
}

static void set_brightness(tenon_invocation *invocation, tenon_json arguments) {
    lamp *self = invocation->user;
    if (!tenon_json_integer(tenon_json_get(arguments, "percent"), &self->brightness)) {
        tenon_fail(invocation, "`percent` has to be a whole number");
        return;
    }
    printf("Brightness %d%%\n", (int)self->brightness);
    self->next_reading_at = 0;
    tenon_put_integer(&invocation->reply, "result", self->brightness);
    tenon_answer(invocation);
}

static const tenon_tool tools[] = {{
    .name = "set_brightness",
    .description = "Dims or brightens the lamp.",
    .input_schema = "{\"type\": \"object\", \"required\": [\"percent\"], \"properties\": "
                    "{\"percent\": {\"type\": \"integer\", \"minimum\": 0, \"maximum\": 100}}}",
    .idempotent = true,
    .run = set_brightness,
}};

static void send_reading(lamp *self) {
    const int64_t now = milliseconds();
    const tenon_measure measures[] = {
        {.metric = "custom.brightness", .value = self->brightness},
        {.metric = "system.version", .text = self->version},
    };
    char memory[256];
    tenon_batch batch = tenon_batch_on(memory, sizeof memory);
    tenon_batch_add(&batch, now, measures, sizeof measures / sizeof *measures);
    if (tenon_batch_send(&batch, now, &self->peer, &self->readings) == TENON_OK) {
        self->next_reading_at = now + REPORT_EVERY_MS;
    }
}

static void give_up_update(lamp *self, tenon_status cause) {
    printf("Not updated: %s\n", tenon_explain(cause));
    print_any_refusal(&self->update.call);
    if (!tenon_update_is_failure(cause)) return;
    tenon_update_report(&self->peer, &self->report, self->update.offer.version,
                        tenon_explain(cause));
}

static void on_checked(tenon_update *update, tenon_status outcome) {
    lamp *self = update->user;
    if (outcome == TENON_OK) outcome = tenon_update_download(update, &self->peer);
    if (outcome != TENON_OK && outcome != TENON_UP_TO_DATE) give_up_update(self, outcome);
}

// Firmware would start the image here, and that would report.
static void on_downloaded(tenon_update *update, tenon_status outcome) {
    lamp *self = update->user;
    if (outcome == TENON_OK && rename(update->sink.user, "firmware.bin") != 0) {
        outcome = TENON_STORAGE_FAILED;
    }
    if (outcome != TENON_OK) {
        give_up_update(self, outcome);
        return;
    }
    update->progress.size = 0;
    memcpy(self->version, update->offer.version, sizeof self->version);
    printf("Updated to %s\n", self->version);
    tenon_update_report(&self->peer, &self->report, self->version, NULL);
}

static bool send_message(void *user, tenon_span message, bool may_drop) {
    (void)may_drop;
    return websocket_send(&((lamp *)user)->link, message);
}

static void on_pairing(tenon_peer *peer, const char *code, uint32_t expires_in) {
    (void)peer, (void)expires_in;
    printf("Waiting for `tenon device pair %s`\n", code);
}

static void on_welcome(tenon_peer *peer, tenon_json welcome) {
    lamp *self = peer->user;
    print_text("Connected as ", tenon_json_get(welcome, "name"));
    tenon_tools_declare(&self->toolbox, peer, &self->declaration);
    if (self->update.verifier.verify) tenon_update_check(&self->update, peer);
}

static void on_goodbye(tenon_peer *peer, tenon_json error) {
    (void)peer;
    print_text("Goodbye: ", tenon_json_get(error, "message"));
}

// Until the connection ends, and gives why.
static tenon_status serve(lamp *self) {
    char inbox[FRAME];
    tenon_buffer message = tenon_buffer_on(inbox, sizeof inbox);
    tenon_status status = tenon_peer_open(&self->peer);
    int64_t heard_at = milliseconds();
    while (status == TENON_OK && !is_stopping) {
        const websocket_news news = websocket_receive(&self->link, TICK_MS, &message);
        const int64_t now = milliseconds();
        // Once it is welcome, the replies to its readings show that the host is there.
        if (news == WEBSOCKET_MESSAGE || self->peer.state != TENON_PEER_READY) heard_at = now;
        if (news == WEBSOCKET_CLOSED || now - heard_at > REPORT_EVERY_MS + LONGEST_SILENCE_MS) {
            status = TENON_DISCONNECTED;
        } else if (news == WEBSOCKET_MESSAGE) {
            status = tenon_peer_receive(&self->peer, tenon_buffer_span(&message));
        }
        if (self->peer.state == TENON_PEER_READY && now >= self->next_reading_at) {
            send_reading(self);
        }
    }
    tenon_peer_close(&self->peer);
    websocket_close(&self->link);
    return status;
}

static bool stay_connected(lamp *self, const char *url) {
    while (!is_stopping) {
        const bool is_open = websocket_connect(&self->link, url, self->peer.workspace);
        const tenon_status status = is_open ? serve(self) : TENON_DISCONNECTED;
        if (status == TENON_OK) break;
        printf("Offline: %s\n", is_open ? tenon_explain(status) : self->link.fault);
        if (status != TENON_DISCONNECTED) return false;
        // At random, or a fleet would come back all at once.
        uint8_t chance = 0;
        RAND_bytes(&chance, 1);
        poll(NULL, 0, 1000 + 16 * chance);
    }
    return true;
}

static bool read_or_make_seed(const char *path, uint8_t seed[TENON_KEY_SIZE]) {
    const int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0) return false;
    ssize_t size = read(file, seed, TENON_KEY_SIZE);
    if (size == 0 && RAND_priv_bytes(seed, TENON_KEY_SIZE) == 1) {
        size = write(file, seed, TENON_KEY_SIZE);
    }
    char more = 0;
    const bool is_seed = size == TENON_KEY_SIZE && read(file, &more, 1) == 0;
    return close(file) == 0 && is_seed;
}

int main(int count, char **arguments) {
    uint8_t seed[TENON_KEY_SIZE];
    uint8_t firmware_key[TENON_KEY_SIZE];
    tenon_signer signer;
    const bool takes_updates =
        count == 4 && tenon_span_unhex(tenon_span_of(arguments[3]), firmware_key, TENON_KEY_SIZE);
    if (count != 3 && !takes_updates) {
        fputs("usage: lamp URL WORKSPACE [the firmware's public key, in 64 hex digits]\n", stderr);
        return 2;
    }
    if (!read_or_make_seed("device.key", seed) || !libcrypto_signer(&signer, seed)) {
        fputs("device.key cannot be made, or does not hold a key's 32 bytes\n", stderr);
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGINT, stop);
    signal(SIGTERM, stop);

    char outbox[FRAME];
    char tool_memory[256];
    char update_memory[2048];
    char replies[3][512];
    char image_path[] = "firmware.part";
    lamp self = {.version = "1.0.0", .brightness = 100};
    self.peer = (tenon_peer){
        .workspace = arguments[2],
        .signer = &signer,
        .pair = true,
        .name = "lamp",
        .frame = FRAME,
        .window = WINDOW,
        .outbox = outbox,
        .outbox_size = sizeof outbox,
        .user = &self,
        .send = send_message,
        .on_pairing = on_pairing,
        .on_welcome = on_welcome,
        .on_goodbye = on_goodbye,
    };
    tenon_call *calls[] = {&self.declaration, &self.readings, &self.report};
    for (size_t i = 0; i < sizeof replies / sizeof *replies; i++) {
        calls[i]->received = tenon_buffer_on(replies[i], sizeof replies[i]);
        calls[i]->on_done = print_any_refusal;
    }
    tenon_invocation invocation = {
        .memory = tenon_buffer_on(tool_memory, sizeof tool_memory),
        .user = &self,
    };
    self.toolbox = (tenon_toolbox){tools, sizeof tools / sizeof *tools, &invocation, 1};
    self.update = (tenon_update){
        .model = "lamp",
        .version = self.version,
        .sha256 = libcrypto_sha256(EVP_MD_CTX_new()),
        .sink = file_sink(image_path, LARGEST_IMAGE),
        .memory = tenon_buffer_on(update_memory, sizeof update_memory),
        .user = &self,
        .on_checked = on_checked,
        .on_downloaded = on_downloaded,
    };
    if (takes_updates) self.update.verifier = libcrypto_verifier(firmware_key);

    const bool was_stopped = stay_connected(&self, arguments[1]);
    EVP_MD_CTX_free(self.update.sha256.user);
    return was_stopped ? 0 : 1;
}
