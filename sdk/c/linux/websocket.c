#include "websocket.h"

#include <tenon/frame.h>

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { CONTINUATION = 0, BINARY = 2, PING = 9, PONG = 10 };
enum { LARGEST_CONTROL = 125, MASK_SIZE = 4, STALL_SECONDS = 60 };
#define FINAL 0x80U
#define MASKED 0x80U
#define LENGTH_IN_TWO_BYTES 126U

static bool fail(websocket *link, const char *fault) {
    websocket_close(link);
    link->fault = fault;
    return false;
}

static bool write_all(websocket *link, tenon_span bytes) {
    while (link->is_open && bytes.size > 0) {
        const ssize_t sent = send(link->socket, bytes.data, bytes.size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return fail(link, "the connection has broken");
        if (sent > 0) tenon_span_take(&bytes, (size_t)sent);
    }
    return link->is_open;
}

static bool read_all(websocket *link, void *memory, size_t size) {
    for (size_t done = 0; link->is_open && done < size;) {
        const ssize_t got = recv(link->socket, (char *)memory + done, size - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return fail(link, "the connection has ended");
        if (got > 0) done += (size_t)got;
    }
    return link->is_open;
}

static bool dial(websocket *link, tenon_span authority) {
    char memory[256];
    tenon_buffer names = tenon_buffer_on(memory, sizeof memory);
    tenon_append(&names, tenon_span_cut(&authority, ':'));
    tenon_append_byte(&names, '\0');
    const char *port = memory + names.size;
    tenon_append(&names, authority.size > 0 ? authority : tenon_span_of("80"));

    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    if (!tenon_buffer_text(&names) || getaddrinfo(memory, port, &wanted, &found) != 0) {
        return fail(link, "the URL's host or port is not known");
    }
    const struct timeval stall = {.tv_sec = STALL_SECONDS};
    const int on = 1;
    for (const struct addrinfo *it = found; it && !link->is_open; it = it->ai_next) {
        link->socket = socket(it->ai_family, it->ai_socktype, it->ai_protocol);
        if (link->socket < 0) continue;
        link->is_open = true;
        setsockopt(link->socket, SOL_SOCKET, SO_RCVTIMEO, &stall, sizeof stall);
        setsockopt(link->socket, SOL_SOCKET, SO_SNDTIMEO, &stall, sizeof stall);
        setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        if (connect(link->socket, it->ai_addr, it->ai_addrlen) != 0) websocket_close(link);
    }
    freeaddrinfo(found);
    return link->is_open || fail(link, "the host cannot be reached");
}

// Byte by byte, since the first frame follows the last line at once.
static tenon_span read_line(websocket *link, tenon_buffer *line) {
    uint8_t byte = 0;
    tenon_buffer_clear(line);
    while (read_all(link, &byte, 1) && byte != '\n') tenon_append_byte(line, byte);
    return tenon_span_trim(tenon_buffer_span(line));
}

static bool read_upgrade(websocket *link, const char *key) {
    char memory[256];
    tenon_buffer text = tenon_buffer_on(memory, sizeof memory);
    uint8_t digest[SHA_DIGEST_LENGTH];
    char proof[2 * SHA_DIGEST_LENGTH];
    tenon_append_text(&text, key);
    tenon_append_text(&text, "258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
    SHA1((const uint8_t *)text.data, text.size, digest);
    EVP_EncodeBlock((uint8_t *)proof, digest, sizeof digest);

    tenon_span line = read_line(link, &text);
    tenon_span_cut(&line, ' ');
    const tenon_span status = tenon_span_cut(&line, ' ');
    if (!tenon_span_is(status, "101")) return fail(link, "the host has refused the WebSocket");
    bool is_proven = false;
    while ((line = read_line(link, &text)).size > 0) {
        if (tenon_span_is_like(tenon_span_cut(&line, ':'), "sec-websocket-accept")) {
            is_proven = tenon_span_is(tenon_span_trim(line), proof);
        }
    }
    return is_proven ? link->is_open : fail(link, "the answer is not a WebSocket's");
}

bool websocket_connect(websocket *link, const char *url, const char *workspace) {
    websocket_close(link);
    tenon_span rest = tenon_span_of(url);
    if (!tenon_span_is(tenon_span_take(&rest, sizeof "http://" - 1), "http://")) {
        return fail(link, "the URL has to begin with http://");
    }
    const tenon_span authority = tenon_span_cut(&rest, '/');
    uint8_t nonce[16];
    char key[2 * sizeof nonce];
    if (RAND_bytes(nonce, sizeof nonce) != 1) return fail(link, "there are no random numbers");
    EVP_EncodeBlock((uint8_t *)key, nonce, sizeof nonce);

    char memory[768];
    tenon_buffer request = tenon_buffer_on(memory, sizeof memory);
    tenon_append_text(&request, "GET /v1/workspaces/");
    tenon_append_path(&request, workspace);
    tenon_append_text(&request, "/peers/websocket HTTP/1.1\r\nHost: ");
    tenon_append(&request, authority);
    tenon_append_text(&request, "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                                "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ");
    tenon_append_text(&request, key);
    tenon_append_text(&request, "\r\n\r\n");
    if (request.has_overflowed) return fail(link, "the URL or the workspace is too long");
    return dial(link, authority) && write_all(link, tenon_buffer_span(&request)) &&
           read_upgrade(link, key);
}

static bool send_frame(websocket *link, unsigned opcode, tenon_span payload) {
    char memory[4 + MASK_SIZE + TENON_LARGEST_FRAME];
    tenon_buffer frame = tenon_buffer_on(memory, sizeof memory);
    uint8_t mask[MASK_SIZE];
    if (RAND_bytes(mask, sizeof mask) != 1) return fail(link, "there are no random numbers");
    const unsigned size = (unsigned)payload.size;
    tenon_append_byte(&frame, FINAL | opcode);
    if (size < LENGTH_IN_TWO_BYTES) {
        tenon_append_byte(&frame, MASKED | size);
    } else {
        tenon_append_byte(&frame, MASKED | LENGTH_IN_TWO_BYTES);
        tenon_append_byte(&frame, size >> 8);
        tenon_append_byte(&frame, size);
    }
    tenon_append(&frame, (tenon_span){(const char *)mask, sizeof mask});
    for (size_t i = 0; i < payload.size; i++) {
        tenon_append_byte(&frame, (unsigned)(uint8_t)payload.data[i] ^ mask[i % MASK_SIZE]);
    }
    if (frame.has_overflowed) return fail(link, "a message is too large to send");
    return write_all(link, tenon_buffer_span(&frame));
}

bool websocket_send(websocket *link, tenon_span message) {
    return send_frame(link, BINARY, message);
}

// `length` is the second byte of the frame. No peer's message needs the longest form.
static bool read_payload(websocket *link, uint8_t length, tenon_buffer *into) {
    size_t size = length;
    if (length == LENGTH_IN_TWO_BYTES) {
        uint8_t bytes[2] = {0};
        if (!read_all(link, bytes, sizeof bytes)) return false;
        size = (size_t)bytes[0] << 8 | bytes[1];
    }
    if (length > LENGTH_IN_TWO_BYTES || size > into->capacity - into->size) {
        return fail(link, "a message is too large to take");
    }
    into->size += size;
    return read_all(link, into->data + into->size - size, size);
}

static void take_control(websocket *link, unsigned opcode, uint8_t length) {
    char memory[LARGEST_CONTROL];
    tenon_buffer payload = tenon_buffer_on(memory, sizeof memory);
    if (opcode != PING && opcode != PONG) {
        fail(link, "the host has closed the connection");
    } else if (read_payload(link, length, &payload) && opcode == PING) {
        send_frame(link, PONG, tenon_buffer_span(&payload));
    }
}

websocket_news websocket_receive(websocket *link, int milliseconds, tenon_buffer *message) {
    struct pollfd readable = {.fd = link->socket, .events = POLLIN};
    if (link->is_open && poll(&readable, 1, milliseconds) <= 0) return WEBSOCKET_QUIET;
    tenon_buffer_clear(message);
    uint8_t start[2] = {0};
    while (read_all(link, start, sizeof start)) {
        const unsigned opcode = start[0] & ~FINAL;
        if (opcode != BINARY && opcode != CONTINUATION) {
            take_control(link, opcode, start[1]);
            if (link->is_open && message->size == 0) return WEBSOCKET_QUIET;
        } else if (read_payload(link, start[1], message) && (start[0] & FINAL)) {
            return WEBSOCKET_MESSAGE;
        }
    }
    return WEBSOCKET_CLOSED;
}

void websocket_close(websocket *link) {
    if (link->is_open) close(link->socket);
    link->is_open = false;
}
