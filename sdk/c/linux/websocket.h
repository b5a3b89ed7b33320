// As much of RFC 6455 as a peer needs, on a blocking socket. It has no TLS.

#ifndef WEBSOCKET_H
#define WEBSOCKET_H

#include <tenon/text.h>

typedef struct {
    bool is_open;
    int socket;
    // Why it is not open.
    const char *fault;
} websocket;

typedef enum { WEBSOCKET_MESSAGE, WEBSOCKET_QUIET, WEBSOCKET_CLOSED } websocket_news;

// `url` is the host's, as in http://127.0.0.1:7878.
bool websocket_connect(websocket *link, const char *url, const char *workspace);
bool websocket_send(websocket *link, tenon_span message);
// Waits that long for a message to begin, and answers pings. One that does not fit closes it.
websocket_news websocket_receive(websocket *link, int milliseconds, tenon_buffer *message);
void websocket_close(websocket *link);

#endif
