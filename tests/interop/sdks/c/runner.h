// What the steps share: a connection that waits, and lines of JSON to print.

#ifndef RUNNER_H
#define RUNNER_H

#include "websocket.h"

#include <tenon.h>

#define MUST(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
#define MUST_DO(action) MUST((action) == TENON_OK)
#define COUNT(array) (sizeof(array) / sizeof *(array))

__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);
const char *variable(const char *name);

typedef struct {
    websocket link;
    tenon_peer peer;
    tenon_call call;
    // The network's part. The connection breaks at a frame that is not let through.
    bool (*lets_through)(const tenon_frame *frame);
    void (*alter)(tenon_buffer *message);
    tenon_signer signer;
    uint8_t seed[TENON_KEY_SIZE];
    char outbox[1024];
    char inbox[1024];
    char received[1 << 16];
} session;

// With the smallest frame and window that the protocol allows.
void connect_with_token(session *self, const char *token);
// By TENON_REGISTRATION, or else by a code. Its frames have room for 20 ms of plain sound.
void connect_as_device(session *self);
void reconnect(session *self);
bool is_no_reply(const tenon_frame *frame);
// Takes one message, or finds that the connection has broken.
void pump(session *self);
tenon_status wait_for(session *self, const tenon_call *call);
// The reply, whatever its status. It lasts until the next.
tenon_json ask(session *self, const char *method, const char *body);

// A line is an object, with `step` unless that is NULL.
tenon_writer *begin_line(const char *step);
void end_line(void);
// An absent member is null.
void put_member(tenon_writer *line, const char *name, tenon_json object, const char *member);

void take_scenario(void);
void take_turn(session *member, const char *step, const char *text, char thread[64]);
void transfer(void);
void serve_tools(void);
void talk(void);
void send_readings(void);
void take_update(const char *version, const char *trouble);

#endif
