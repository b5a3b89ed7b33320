// Tools that the device serves to agents.

#ifndef TENON_TOOLS_H
#define TENON_TOOLS_H

#include "tenon/call.h"
#include "tenon/writer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_invocation tenon_invocation;

typedef struct {
    const char *name;
    const char *description;
    // JSON Schema, as text.
    const char *input_schema;
    bool read_only;
    bool idempotent;
    // It ends with `tenon_answer` or `tenon_fail`, now or later. `arguments` last until then.
    void (*run)(tenon_invocation *invocation, tenon_json arguments);
} tenon_tool;

// Room for one call from the host. Zero it, and set the first part.
struct tenon_invocation {
    // For the arguments and the result together.
    tenon_buffer memory;
    void *user;

    // A tool puts its result here, as the member `result`.
    tenon_writer reply;
    // Its `outcome` is TENON_PENDING for as long as the host waits.
    tenon_call call;

    // The library's own.
    const tenon_tool *tool;
    bool is_running;
};

typedef struct {
    const tenon_tool *tools;
    size_t tool_count;
    // A call that finds none of these free is refused.
    tenon_invocation *invocations;
    size_t invocation_count;
} tenon_toolbox;

// After each welcome. The declaration, of up to 64 KiB, is made in `call->received`.
tenon_status tenon_tools_declare(tenon_toolbox *toolbox, tenon_peer *peer, tenon_call *call);

// Sends `reply`. If that did not fit, the host is told of a failure, and this gives the cause.
tenon_status tenon_answer(tenon_invocation *invocation);
// The model reads the message.
tenon_status tenon_fail(tenon_invocation *invocation, const char *message);

#ifdef __cplusplus
}
#endif

#endif
