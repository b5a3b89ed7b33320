// The Linux port's reader, on one of a pair of sockets. The input is all that the host sends.

#include "websocket.h"
#include "fuzz.h"

#include <sys/socket.h>
#include <unistd.h>

// The sockets' buffers take this much, and the pongs that it can ask for, with no reader.
enum { LONGEST_INPUT = 400 };

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
    static char memory[200];
    int pair[2];
    if (size > LONGEST_INPUT || socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0) return 0;
    const ssize_t written = write(pair[1], data, size);
    assert(written == (ssize_t)size);
    shutdown(pair[1], SHUT_WR);

    websocket link = {.is_open = true, .socket = pair[0]};
    tenon_buffer message = tenon_buffer_on(memory, sizeof memory);
    size_t taken = 0;
    for (websocket_news news = WEBSOCKET_QUIET; news != WEBSOCKET_CLOSED;) {
        news = websocket_receive(&link, 0, &message);
        // Each frame has two bytes before its payload.
        if (news == WEBSOCKET_MESSAGE) taken += 2 + message.size;
    }
    assert(taken <= size && !link.is_open && link.fault);
    close(pair[1]);
    return 0;
}
