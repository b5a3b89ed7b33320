// One message and its run. Each delta is also printed as it comes, which paces the model.

#include "runner.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    tenon_writer events, results;
    tenon_buffer streamed, reply;
    char status[32];
    char approval[64];
} turn;

static void take_message(turn *self, tenon_json message) {
    const bool is_reply = tenon_json_is(tenon_json_get(message, "role"), "assistant");
    if (is_reply) tenon_buffer_clear(&self->reply);
    for (tenon_json part = {0}; tenon_json_next(tenon_json_get(message, "parts"), &part);) {
        const tenon_json type = tenon_json_get(part, "type");
        if (is_reply && tenon_json_is(type, "text")) {
            tenon_json_append(tenon_json_get(part, "text"), &self->reply);
        } else if (tenon_json_is(type, "tool_result")) {
            char memory[96];
            tenon_buffer result = tenon_buffer_on(memory, sizeof memory);
            tenon_json_append(tenon_json_get(part, "name"), &result);
            tenon_append_byte(&result, ' ');
            tenon_json_append(tenon_json_get(part, "status"), &result);
            tenon_put_span(&self->results, NULL, tenon_buffer_span(&result));
        }
    }
}

static void take_event(tenon_stream *stream, const tenon_event *event) {
    turn *self = stream->user;
    if (event->id.size > 0) {
        char text[160];
        snprintf(text, sizeof text, "%.*s %.*s", (int)event->id.size, event->id.data,
                 (int)event->name.size, event->name.data);
        tenon_put_text(&self->events, NULL, text);
    }
    if (tenon_span_is(event->name, "delta")) {
        tenon_json_append(tenon_json_get(event->data, "text"), &self->streamed);
        tenon_put_span(begin_line(NULL), "so_far", tenon_buffer_span(&self->streamed));
        end_line();
    } else if (tenon_span_is(event->name, "reset")) {
        tenon_buffer_clear(&self->streamed);
    } else if (tenon_span_is(event->name, "message")) {
        take_message(self, tenon_json_get(event->data, "message"));
    } else if (tenon_span_is(event->name, "approval_requested")) {
        const tenon_json id = tenon_json_get(tenon_json_get(event->data, "approval"), "id");
        MUST(tenon_json_copy(id, self->approval, sizeof self->approval));
    } else if (tenon_span_is(event->name, "run_ended")) {
        const tenon_json status = tenon_json_get(tenon_json_get(event->data, "run"), "status");
        MUST(tenon_json_copy(status, self->status, sizeof self->status));
        tenon_call_cancel(&stream->call);
    }
}

static void print_turn(const char *step, turn *self) {
    tenon_span events;
    tenon_span results;
    MUST_DO(tenon_writer_finish(&self->events, &events));
    MUST_DO(tenon_writer_finish(&self->results, &results));
    tenon_writer *line = begin_line(step);
    tenon_put_json(line, "events", events);
    tenon_put_span(line, "streamed", tenon_buffer_span(&self->streamed));
    tenon_put_span(line, "reply", tenon_buffer_span(&self->reply));
    tenon_put_json(line, "results", results);
    tenon_put_text(line, "status", self->status);
    end_line();
}

static const char *on_thread(const char *verb, const char *thread, const char *route) {
    static char method[128];
    snprintf(method, sizeof method, "%s threads/%s/%s", verb, thread, route);
    return method;
}

static void approve(const char *id) {
    static session admin;
    char method[128];
    snprintf(method, sizeof method, "POST approvals/%s/approve", id);
    connect_with_token(&admin, variable("TENON_ADMIN_TOKEN"));
    ask(&admin, method, NULL);
    MUST_DO(admin.call.outcome);
    websocket_close(&admin.link);
}

static bool is_before_three(const tenon_frame *frame) {
    return !tenon_span_has(frame->body, "三"[0]);
}

// Sends again, with the same key, for as long as the connection breaks.
static void say(session *member, const char *thread, const char *text) {
    char memory[128];
    tenon_writer body = tenon_writer_on(memory, sizeof memory);
    tenon_put_object(&body, NULL);
    tenon_put_text(&body, "text", text);
    tenon_request send = {on_thread("POST", thread, "messages"), .fields = "idempotency-key: 1"};
    MUST_DO(tenon_writer_finish(&body, &send.body));
    for (;;) {
        MUST_DO(tenon_call_start(&member->call, &member->peer, &send));
        if (wait_for(member, &member->call) != TENON_DISCONNECTED) break;
        reconnect(member);
    }
    MUST_DO(member->call.outcome);
}

void take_turn(session *member, const char *step, const char *text, char thread[64]) {
    char start[96];
    snprintf(start, sizeof start, "{\"agent\": \"helper\", \"title\": \"%s\"}", step);
    MUST(tenon_json_copy(tenon_json_get(ask(member, "POST threads", start), "id"), thread, 64));
    if (strcmp(step, "lost_send") == 0) member->lets_through = is_no_reply;
    say(member, thread, text);
    MUST(member->lets_through == NULL);

    char memory[5][2048];
    turn self = {
        .events = tenon_writer_on(memory[0], sizeof *memory),
        .results = tenon_writer_on(memory[1], sizeof *memory),
        .streamed = tenon_buffer_on(memory[2], sizeof *memory),
        .reply = tenon_buffer_on(memory[3], sizeof *memory),
    };
    tenon_put_array(&self.events, NULL);
    tenon_put_array(&self.results, NULL);
    tenon_stream stream = {tenon_buffer_on(memory[4], sizeof *memory), &self,
                           .on_event = take_event};
    if (strcmp(step, "resume") == 0) member->lets_through = is_before_three;
    bool is_to_cancel = strcmp(step, "cancel") == 0;
    while (!self.status[0]) {
        if (!member->link.is_open) reconnect(member);
        if (stream.call.outcome != TENON_PENDING) {
            MUST(stream.call.outcome != TENON_REFUSED);
            MUST_DO(tenon_stream_open(&stream, &member->peer, on_thread("GET", thread, "events")));
        }
        pump(member);
        if (self.approval[0]) approve(self.approval);
        self.approval[0] = '\0';
        if (is_to_cancel && self.streamed.size > 0) {
            is_to_cancel = false;
            ask(member, on_thread("POST", thread, "cancel"), NULL);
        }
    }
    MUST(member->lets_through == NULL);
    print_turn(step, &self);
}
