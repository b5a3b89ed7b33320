// The scenario of ../README.md, over the peer protocol.

#include "runner.h"

#include <stdio.h>

static session member;

static void identity(void) {
    const tenon_json me = ask(&member, "GET /v1/me", NULL);
    tenon_writer *line = begin_line("me");
    put_member(line, "role", tenon_json_get(me, "roles"), member.peer.workspace);
    put_member(line, "host_admin", me, "host_admin");
    end_line();
}

static void put_names(tenon_writer *line, const char *name, tenon_json list, const char *prefix) {
    tenon_put_array(line, name);
    for (tenon_json item = {0}; tenon_json_next(list, &item);) {
        char text[128];
        MUST(tenon_json_copy(tenon_json_get(item, "name"), text, sizeof text));
        tenon_span rest = tenon_span_of(text);
        if (tenon_span_is(tenon_span_take(&rest, tenon_span_of(prefix).size), prefix)) {
            tenon_put_text(line, NULL, text);
        }
    }
    tenon_put_end(line);
}

static void tools(void) {
    tenon_writer *line = begin_line("tools");
    put_names(line, "names", tenon_json_get(ask(&member, "GET tools", NULL), "tools"), "time_");
    ask(&member, "POST tools/time_convert",
        "{\"time\": \"2025-03-09T12:00:00Z\", \"to\": \"Asia/Tokyo\"}");
    put_member(line, "time", tenon_call_result(&member.call), "time");
    end_line();
}

static void failure(const char *step, const char *method, const char *arguments) {
    ask(&member, method, arguments);
    MUST(member.call.outcome == TENON_REFUSED);
    tenon_writer *line = begin_line(step);
    put_member(line, "code", tenon_call_error(&member.call), "code");
    tenon_put_integer(line, "status", member.call.status);
    put_member(line, "reason", tenon_call_error(&member.call), "reason");
    end_line();
}

static tenon_json on_file(const char *verb, const char *path, const char *body) {
    char memory[256];
    tenon_buffer method = tenon_buffer_on(memory, sizeof memory);
    tenon_append_text(&method, verb);
    tenon_append_text(&method, " files/");
    tenon_append_path(&method, path);
    const tenon_json reply = ask(&member, tenon_buffer_text(&method), body);
    MUST_DO(member.call.outcome);
    return reply;
}

static void put_file(tenon_writer *line, const char *path) {
    on_file("GET", path, NULL);
    tenon_put_span(line, "text", tenon_buffer_span(&member.call.received));
}

static void files(void) {
    const char *path = "notes/50% a+b #1? é&.txt";
    tenon_writer *line = begin_line("files");
    put_member(line, "size", on_file("PUT", path, "héllo"), "size");
    put_names(line, "before", tenon_json_get(on_file("GET", "notes", NULL), "entries"), "");
    put_file(line, path);
    on_file("DELETE", path, NULL);
    put_names(line, "after", tenon_json_get(on_file("GET", "notes", NULL), "entries"), "");
    end_line();
}

static void broken_call(void) {
    member.lets_through = is_no_reply;
    ask(&member, "POST tools/files_write", "{\"path\": \"once.txt\", \"content\": \"once\"}");
    tenon_writer *line = begin_line("broken_call");
    if (member.call.outcome == TENON_DISCONNECTED) tenon_put_text(line, "error", "connection");
    reconnect(&member);
    put_file(line, "once.txt");
    end_line();
}

// Puts `field` of each item of each page, newest first.
static void put_pages(tenon_writer *line, const char *path, const char *list, const char *field,
                      bool is_page_oldest_first) {
    char method[256];
    snprintf(method, sizeof method, "GET %s?limit=2", path);
    for (;;) {
        const tenon_json page = ask(&member, method, NULL);
        MUST_DO(member.call.outcome);
        tenon_json items[2];
        size_t count = 0;
        for (tenon_json item = {0}; tenon_json_next(tenon_json_get(page, list), &item);) {
            MUST(count < COUNT(items));
            items[count++] = item;
        }
        for (size_t i = 0; i < count; i++) {
            put_member(line, NULL, items[is_page_oldest_first ? count - 1 - i : i], field);
        }
        const tenon_json next = tenon_json_get(page, "next");
        if (tenon_json_type_of(next) <= TENON_JSON_NULL) return;
        char text[128];
        const tenon_span cursor =
            tenon_json_copy(next, text, sizeof text) ? tenon_span_of(text) : next.source;
        snprintf(method, sizeof method, "GET %s?limit=2&before=%.*s", path, (int)cursor.size,
                 cursor.data);
    }
}

static void paging(const char *thread) {
    char messages[96];
    snprintf(messages, sizeof messages, "threads/%s/messages", thread);
    tenon_writer *line = begin_line("paging");
    tenon_put_array(line, "titles");
    put_pages(line, "threads", "threads", "title", false);
    tenon_put_end(line);
    tenon_put_array(line, "roles");
    put_pages(line, messages, "messages", "role", true);
    end_line();
}

void take_scenario(void) {
    char first[64];
    char other[64];
    connect_with_token(&member, variable("TENON_TOKEN"));
    identity();
    tools();
    failure("not_found", "POST tools/time_nwo", "{}");
    failure("invalid", "POST tools/time_between", "{}");
    failure("tool_failed", "POST tools/files_read", "{\"path\": \"absent.txt\"}");
    files();
    take_turn(&member, "chat", "What time is it in Tokyo?", first);
    take_turn(&member, "approval", "What day is tomorrow?", other);
    take_turn(&member, "resume", "Count to six.", other);
    take_turn(&member, "lost_send", "Only once.", other);
    broken_call();
    take_turn(&member, "cancel", "Go on for ever.", other);
    paging(first);
}
