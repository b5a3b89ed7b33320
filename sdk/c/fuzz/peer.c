// A device that uses every part of the library, and a host that says anything. The input is the
// host's messages, with a `|` between them.

#include "fuzz.h"

enum { FLASH_SIZE = 16 };

typedef struct {
    tenon_peer peer;
    tenon_call declaration;
    tenon_invocation invocations[2];
    tenon_toolbox toolbox;
    tenon_update update;
    tenon_voice voice;
    tenon_stream stream;
    unsigned declarations_ended;
    bool has_declared;
    uint32_t written;
} device;

// Each is an object of its own, so that ASan sees an overrun.
static char outbox[TENON_SMALLEST_FRAME];
static char declaration_memory[256];
static char first_arguments[64];
static char second_arguments[1024];
static char offer_memory[768];
static char event_memory[64];
static char flash[FLASH_SIZE];

// Every signature passes, and every hash is zeros, so that the fuzzer gets beyond them.
static bool sign(void *user, tenon_span text, uint8_t signature[TENON_SIGNATURE_SIZE]) {
    (void)user;
    memset(signature, (uint8_t)text.size, TENON_SIGNATURE_SIZE);
    return true;
}

static bool verify(void *user, tenon_span text, const uint8_t signature[TENON_SIGNATURE_SIZE]) {
    (void)user;
    return text.size > 0 && signature[0] == 0;
}

static bool begin_hash(void *user) {
    (void)user;
    return true;
}

static bool add_to_hash(void *user, tenon_span bytes) {
    (void)user;
    return bytes.size > 0;
}

static bool finish_hash(void *user, uint8_t digest[TENON_DIGEST_SIZE]) {
    (void)user;
    memset(digest, 0, TENON_DIGEST_SIZE);
    return true;
}

static bool write_flash(void *user, uint32_t offset, tenon_span piece) {
    device *self = user;
    assert(offset == 0 || offset == self->written);
    assert(offset + piece.size <= self->update.offer.size);
    memcpy(flash + offset, piece.data, piece.size);
    self->written = offset + (uint32_t)piece.size;
    return !tenon_span_has(piece, '!');
}

static bool read_flash(void *user, uint32_t offset, void *memory, size_t size) {
    const device *self = user;
    assert(offset + size <= self->written);
    memcpy(memory, flash + offset, size);
    return true;
}

static void download(tenon_update *update, tenon_status outcome) {
    device *self = update->user;
    if (outcome == TENON_OK) tenon_update_download(update, &self->peer);
}

static void check_again(tenon_update *update, tenon_status outcome) {
    device *self = update->user;
    assert(outcome != TENON_OK || self->written == update->offer.size);
    tenon_update_check(update, &self->peer);
}

static void echo(tenon_invocation *invocation, tenon_json arguments) {
    if (tenon_json_is_true(tenon_json_get(arguments, "later"))) return;
    tenon_put_json(&invocation->reply, "result", arguments.source);
    tenon_answer(invocation);
}

static void count_ending(tenon_call *call) {
    device *self = call->user;
    self->declarations_ended++;
}

static void begin_work(tenon_peer *peer, tenon_json welcome) {
    (void)welcome;
    device *self = peer->user;
    self->has_declared = tenon_tools_declare(&self->toolbox, peer, &self->declaration) == TENON_OK;
    tenon_update_check(&self->update, peer);
    tenon_voice_start(&self->voice, peer);
    tenon_stream_open(&self->stream, peer, "GET events");
}

// Any other event ends the tools that have waited.
static void fail_tools(tenon_peer *peer, tenon_span name, tenon_json data) {
    (void)name;
    (void)data;
    device *self = peer->user;
    tenon_fail(&self->invocations[0], "too late");
    tenon_fail(&self->invocations[1], "too late");
}

static void set_up(device *self) {
    static const tenon_signer signer = {.sign = sign};
    static const tenon_tool tool = {"echo", "Echoes.", "{}", .run = echo};
    self->peer = (tenon_peer){
        .workspace = "default",
        .signer = &signer,
        .window = TENON_SMALLEST_FRAME,
        .outbox = outbox,
        .outbox_size = sizeof outbox,
        .user = self,
        .send = check_sent,
        .on_welcome = begin_work,
        .on_event = fail_tools,
    };
    self->declaration = (tenon_call){
        .received = tenon_buffer_on(declaration_memory, sizeof declaration_memory),
        .user = self,
        .on_done = count_ending,
    };
    self->invocations[0].memory = tenon_buffer_on(first_arguments, sizeof first_arguments);
    self->invocations[1].memory = tenon_buffer_on(second_arguments, sizeof second_arguments);
    self->toolbox = (tenon_toolbox){&tool, 1, self->invocations, 2};
    self->update = (tenon_update){
        .model = "lamp",
        .version = "1.2.0",
        .verifier = {.verify = verify},
        .sha256 = {NULL, begin_hash, add_to_hash, finish_hash},
        .sink = {FLASH_SIZE, self, write_flash, read_flash},
        .memory = tenon_buffer_on(offer_memory, sizeof offer_memory),
        .range = 5,
        .user = self,
        .on_checked = download,
        .on_downloaded = check_again,
    };
    self->stream.data = tenon_buffer_on(event_memory, sizeof event_memory);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    device self = {0};
    set_up(&self);
    tenon_status status = tenon_peer_open(&self.peer);
    for (tenon_span rest = {data, size}; status == TENON_OK && rest.size > 0;) {
        status = receive(&self.peer, tenon_span_cut(&rest, '|'));
        assert((status == TENON_OK) == (self.peer.state != TENON_PEER_CLOSED));
    }
    tenon_peer_close(&self.peer);
    assert(!self.peer.calls && self.declarations_ended == self.has_declared);
    return 0;
}
