#include "tenon/voice.h"

#include "link.h"

// The numbers wrap round.
static bool is_before(uint32_t sequence, uint32_t other) {
    return sequence - other > UINT32_MAX / 2;
}

static void take_sound(tenon_voice *voice, const tenon_frame *audio) {
    if (voice->has_hushed && is_before(audio->id, voice->hushed_before)) return;
    if (voice->on_sound) voice->on_sound(voice, audio->id, audio->body);
}

static void take_state(tenon_voice *voice, tenon_json name) {
    static const char names[][sizeof "thinking"] = {
        [TENON_VOICE_IDLE] = "idle",
        [TENON_VOICE_HEARING] = "hearing",
        [TENON_VOICE_THINKING] = "thinking",
        [TENON_VOICE_SPEAKING] = "speaking",
    };
    for (size_t state = 0; state < sizeof names / sizeof *names; state++) {
        if (!tenon_json_is(name, names[state])) continue;
        voice->state = (tenon_voice_state)state;
        if (voice->on_state) voice->on_state(voice, voice->state);
    }
}

static void take_hush(tenon_voice *voice, tenon_json sequence) {
    voice->has_hushed = tenon_span_number(sequence.source, &voice->hushed_before);
    if (voice->on_hush) voice->on_hush(voice, voice->hushed_before);
}

static void take_frame(tenon_peer *peer, void *self, const tenon_frame *frame) {
    (void)peer;
    tenon_voice *voice = self;
    if (frame->kind == TENON_FRAME_AUDIO) {
        take_sound(voice, frame);
        return;
    }
    const tenon_json data = tenon_json_parse(frame->body);
    if (tenon_span_is(frame->line, "voice.state")) {
        take_state(voice, tenon_json_get(data, "state"));
    } else if (tenon_span_is(frame->line, "voice.hush")) {
        take_hush(voice, tenon_json_get(data, "sequence"));
    } else if (tenon_span_is(frame->line, "voice.caption") && voice->on_caption) {
        voice->on_caption(voice, data);
    } else if (tenon_span_is(frame->line, "voice.failed") && voice->on_failed) {
        voice->on_failed(voice, tenon_json_get(data, "error"));
    }
}

static void take_start(tenon_call *call) {
    tenon_voice *voice = call->user;
    const tenon_json thread = tenon_json_get(tenon_call_json(call), "thread");
    tenon_status outcome = call->outcome;
    if (outcome == TENON_OK && !tenon_json_copy(thread, voice->thread, sizeof voice->thread)) {
        outcome = TENON_MALFORMED;
    }
    // Only now, since a hush for the voice before this one may have come meanwhile.
    voice->has_hushed = false;
    if (voice->on_started) voice->on_started(voice, outcome);
}

static void renew_call(tenon_voice *voice, void (*on_done)(tenon_call *call)) {
    tenon_call_cancel(&voice->call);
    voice->call.received = tenon_buffer_on(voice->reply, sizeof voice->reply);
    voice->call.user = voice;
    voice->call.on_done = on_done;
    voice->state = TENON_VOICE_IDLE;
}

tenon_status tenon_voice_start(tenon_voice *voice, tenon_peer *peer) {
    renew_call(voice, take_start);
    tenon_writer body = tenon_writer_on(voice->reply, sizeof voice->reply);
    tenon_put_object(&body, NULL);
    if (voice->thread[0]) {
        tenon_put_text(&body, "thread", voice->thread);
    } else if (voice->agent) {
        tenon_put_text(&body, "agent", voice->agent);
    }
    if (voice->codec) tenon_put_text(&body, "codec", voice->codec);
    if (voice->rate) tenon_put_integer(&body, "rate", voice->rate);
    if (voice->detect) tenon_put_flag(&body, "detect", true);
    if (voice->pause) tenon_put_integer(&body, "pause", voice->pause);
    const tenon_status status = tenon_call_with(&voice->call, peer, "voice.start", &body);
    if (status == TENON_OK) peer->voice = (tenon_hook){voice, take_frame};
    return status;
}

tenon_status tenon_voice_stop(tenon_voice *voice) {
    tenon_peer *peer = voice->call.peer;
    if (!peer || peer->voice.self != voice) return TENON_INVALID;
    peer->voice = (tenon_hook){0};
    renew_call(voice, NULL);
    return tenon_call_start(&voice->call, peer, &(tenon_request){.method = "voice.stop"});
}

static tenon_status tell(tenon_voice *voice, const char *event) {
    return tenon_peer_tell(voice->call.peer, event, tenon_span_of("{}"));
}

tenon_status tenon_voice_press(tenon_voice *voice) {
    return tell(voice, "voice.press");
}

tenon_status tenon_voice_release(tenon_voice *voice) {
    return tell(voice, "voice.release");
}

tenon_status tenon_voice_interrupt(tenon_voice *voice) {
    return tell(voice, "voice.interrupt");
}

tenon_status tenon_voice_send(tenon_voice *voice, tenon_span sound) {
    const tenon_frame audio = {
        .kind = TENON_FRAME_AUDIO, .id = voice->next_sequence++, .body = sound};
    return tenon_send_frame(voice->call.peer, &audio);
}
