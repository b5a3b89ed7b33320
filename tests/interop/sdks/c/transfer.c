// A file of several of the host's windows, up in pieces and down again, through frames of 512.

#include "runner.h"

#include <string.h>

enum { PIECE = 70000, PIECES = 3 };

static session member;
static char content[PIECE * PIECES];
static size_t compared;

static void compare(tenon_call *call, tenon_span piece) {
    (void)call;
    MUST(piece.size <= sizeof content - compared);
    MUST(memcmp(content + compared, piece.data, piece.size) == 0);
    compared += piece.size;
}

static void upload(void) {
    const tenon_request put = {"PUT files/large.bin", .has_more = true};
    MUST_DO(tenon_call_start(&member.call, &member.peer, &put));
    for (size_t i = 0; i < PIECES; i++) {
        const tenon_span piece = {content + i * PIECE, PIECE};
        while (tenon_call_write(&member.call, piece, i == PIECES - 1) == TENON_BUSY) pump(&member);
    }
    MUST_DO(wait_for(&member, &member.call));
}

void transfer(void) {
    for (size_t i = 0; i < sizeof content; i++) content[i] = (char)(i % 251);
    connect_with_token(&member, variable("TENON_TOKEN"));
    tenon_writer *line = begin_line("transfer");
    upload();
    put_member(line, "stored", tenon_call_json(&member.call), "size");

    tenon_call download = {.on_data = compare, .holds_credit = true};
    MUST_DO(tenon_call_start(&download, &member.peer,
                             &(tenon_request){.method = "GET files/large.bin"}));
    while (compared < member.peer.window) pump(&member);
    ask(&member, "ping", NULL);
    MUST_DO(member.call.outcome);
    tenon_put_integer(line, "before_credit", (int64_t)compared);

    download.holds_credit = false;
    tenon_call_consume(&download, compared);
    MUST_DO(wait_for(&member, &download));
    tenon_put_integer(line, "compared", (int64_t)compared);
    end_line();
}
