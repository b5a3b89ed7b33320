#include "tenon/tools.h"

#include "link.h"

static const tenon_tool *tool_of(const tenon_toolbox *toolbox, tenon_span method) {
    if (!tenon_span_is(tenon_span_cut(&method, '/'), "POST tools")) return NULL;
    for (size_t i = 0; i < toolbox->tool_count; i++) {
        if (tenon_span_is(method, toolbox->tools[i].name)) return &toolbox->tools[i];
    }
    return NULL;
}

// One that the host has cancelled stays its tool's, so a late answer cannot reach another call.
static tenon_invocation *free_invocation(const tenon_toolbox *toolbox) {
    for (size_t i = 0; i < toolbox->invocation_count; i++) {
        tenon_invocation *invocation = &toolbox->invocations[i];
        if (!invocation->is_running && invocation->call.outcome != TENON_PENDING) return invocation;
    }
    return NULL;
}

static void begin_reply(tenon_invocation *invocation) {
    const tenon_buffer *used = &invocation->memory;
    invocation->reply = tenon_writer_on(used->data + used->size, used->capacity - used->size);
    tenon_put_object(&invocation->reply, NULL);
}

static void take_arguments(tenon_call *call, tenon_span piece) {
    tenon_invocation *invocation = call->user;
    tenon_append(&invocation->memory, piece);
    if (invocation->memory.has_overflowed) {
        const char *body = TENON_ERROR_BODY("the arguments are too large for the device");
        tenon_call_reply(call, "413", tenon_span_of(body));
        return;
    }
    if (call->is_receiving) return;

    const tenon_json arguments = tenon_json_parse(tenon_buffer_span(&invocation->memory));
    if (tenon_json_type_of(arguments) == TENON_JSON_ABSENT) {
        const char *body = TENON_ERROR_BODY("the arguments are not JSON, or are nested too deeply");
        tenon_call_reply(call, "400", tenon_span_of(body));
        return;
    }
    begin_reply(invocation);
    invocation->is_running = true;
    invocation->tool->run(invocation, arguments);
}

static void take_call(tenon_peer *peer, void *toolbox, const tenon_frame *request) {
    const tenon_tool *tool = tool_of(toolbox, request->line);
    tenon_invocation *invocation = free_invocation(toolbox);
    if (!tool) {
        tenon_call_refuse(peer, request->id, "404",
                          TENON_ERROR_BODY("the device has no such tool"));
    } else if (!invocation) {
        tenon_call_refuse(peer, request->id, "429", TENON_ERROR_BODY("the device is busy"));
    } else {
        invocation->tool = tool;
        invocation->call = (tenon_call){.user = invocation, .on_data = take_arguments};
        tenon_buffer_clear(&invocation->memory);
        tenon_call_accept(&invocation->call, peer, request);
    }
}

tenon_status tenon_tools_declare(tenon_toolbox *toolbox, tenon_peer *peer, tenon_call *call) {
    if (call->outcome == TENON_PENDING) return TENON_BUSY;
    tenon_writer body = tenon_writer_on(call->received.data, call->received.capacity);
    tenon_put_object(&body, NULL);
    tenon_put_array(&body, "tools");
    for (size_t i = 0; i < toolbox->tool_count; i++) {
        const tenon_tool *tool = &toolbox->tools[i];
        tenon_put_object(&body, NULL);
        tenon_put_text(&body, "name", tool->name);
        tenon_put_text(&body, "description", tool->description);
        tenon_put_json(&body, "input_schema", tenon_span_of(tool->input_schema));
        if (tool->read_only) tenon_put_flag(&body, "read_only", true);
        if (tool->idempotent) tenon_put_flag(&body, "idempotent", true);
        tenon_put_end(&body);
    }
    const tenon_status status = tenon_call_with(call, peer, "tools.declare", &body);
    if (status == TENON_OK) peer->tools = (tenon_hook){toolbox, take_call};
    return status;
}

static tenon_status send_reply(tenon_invocation *invocation, const char *status) {
    if (!invocation->is_running) return TENON_INVALID;
    invocation->is_running = false;
    tenon_span body;
    const tenon_status written = tenon_writer_finish(&invocation->reply, &body);
    if (written == TENON_OK) return tenon_call_reply(&invocation->call, status, body);

    const char *failure = written == TENON_TOO_LARGE
                              ? TENON_ERROR_BODY("the reply is too large for the device")
                              : TENON_ERROR_BODY("the device's reply is not JSON");
    tenon_call_reply(&invocation->call, "500", tenon_span_of(failure));
    return written;
}

tenon_status tenon_answer(tenon_invocation *invocation) {
    if (invocation->is_running && !invocation->reply.follows_value &&
        invocation->reply.depth == 1) {
        tenon_put_text(&invocation->reply, "result", NULL);
    }
    return send_reply(invocation, "200");
}

tenon_status tenon_fail(tenon_invocation *invocation, const char *message) {
    if (!invocation->is_running) return TENON_INVALID;
    begin_reply(invocation);
    tenon_put_object(&invocation->reply, "error");
    tenon_put_text(&invocation->reply, "message", message);
    return send_reply(invocation, "422");
}
