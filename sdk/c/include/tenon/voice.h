// Talks to an agent aloud. The application records, plays, and encodes any Opus.

#ifndef TENON_VOICE_H
#define TENON_VOICE_H

#include "tenon/call.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TENON_VOICE_IDLE,
    TENON_VOICE_HEARING,
    TENON_VOICE_THINKING,
    TENON_VOICE_SPEAKING
} tenon_voice_state;

typedef struct tenon_voice tenon_voice;

// Zero it, and set what is needed of the first part.
struct tenon_voice {
    // As `voice.start` has them. NULL and 0 leave each at the host's default.
    const char *agent;
    const char *codec;
    uint32_t rate;
    bool detect;
    uint16_t pause;
    // A start goes on in this thread, and fills it in. Empty it for a new one.
    char thread[64];

    void *user;
    void (*on_started)(tenon_voice *voice, tenon_status outcome);
    void (*on_state)(tenon_voice *voice, tenon_voice_state state);
    // It has `role`, `text`, and perhaps `speaker`.
    void (*on_caption)(tenon_voice *voice, tenon_json caption);
    // 20 ms to play. What arrives after the hush that covers it is left out.
    void (*on_sound)(tenon_voice *voice, uint32_t sequence, tenon_span sound);
    // Drop the sound before that number which has not been played.
    void (*on_hush)(tenon_voice *voice, uint32_t sequence);
    void (*on_failed)(tenon_voice *voice, tenon_json error);

    // To read. The call is the latest start or stop, and has any refusal.
    tenon_voice_state state;
    tenon_call call;

    // The library's own.
    uint32_t next_sequence;
    uint32_t hushed_before;
    bool has_hushed;
    char reply[384];
};

// After each welcome.
tenon_status tenon_voice_start(tenon_voice *voice, tenon_peer *peer);
tenon_status tenon_voice_stop(tenon_voice *voice);

// An utterance begins, which also interrupts the agent, and ends.
tenon_status tenon_voice_press(tenon_voice *voice);
tenon_status tenon_voice_release(tenon_voice *voice);
// Stops the agent, with no utterance.
tenon_status tenon_voice_interrupt(tenon_voice *voice);
// One Opus packet, or plain samples, of up to 120 ms. With 6 more bytes it fits in the outbox.
tenon_status tenon_voice_send(tenon_voice *voice, tenon_span sound);

#ifdef __cplusplus
}
#endif

#endif
