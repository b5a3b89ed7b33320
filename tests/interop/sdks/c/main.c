#include "runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tenon_writer current;

void give_up(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: it is not so that %s\n", file, line, condition);
    _Exit(1);
}

const char *variable(const char *name) {
    const char *value = getenv(name);
    MUST(value);
    return value;
}

tenon_writer *begin_line(const char *step) {
    static char memory[4096];
    current = tenon_writer_on(memory, sizeof memory);
    tenon_put_object(&current, NULL);
    if (step) tenon_put_text(&current, "step", step);
    return &current;
}

void end_line(void) {
    tenon_span json;
    MUST_DO(tenon_writer_finish(&current, &json));
    printf("%.*s\n", (int)json.size, json.data);
    fflush(stdout);
}

void put_member(tenon_writer *line, const char *name, tenon_json object, const char *member) {
    const tenon_span value = tenon_json_get(object, member).source;
    tenon_put_json(line, name, value.size > 0 ? value : tenon_span_of("null"));
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*take)(void);
    } parts[] = {
        {"scenario", take_scenario},  {"transfer", transfer},
        {"tools", serve_tools},       {"voice", talk},
        {"telemetry", send_readings},
    };
    if (count == 4 && strcmp(arguments[1], "update") == 0) {
        take_update(arguments[2], arguments[3]);
        return 0;
    }
    for (size_t i = 0; count == 2 && i < COUNT(parts); i++) {
        if (strcmp(arguments[1], parts[i].name) != 0) continue;
        parts[i].take();
        return 0;
    }
    fputs("usage: runner scenario|transfer|tools|voice|telemetry|update VERSION TROUBLE\n", stderr);
    return 2;
}
