// A device's tool, voice and readings.

#include "runner.h"

static session device;

static void set_volume(tenon_invocation *invocation, tenon_json arguments) {
    put_member(begin_line("set_volume"), "percent", arguments, "percent");
    end_line();
    tenon_put_text(&invocation->reply, "result", "It is \"quiet\" now.");
    MUST_DO(tenon_answer(invocation));
}

void serve_tools(void) {
    static const tenon_tool tool = {
        .name = "set_volume",
        .description = "Sets the speaker's volume.",
        .input_schema =
            "{\"type\": \"object\", \"properties\": {\"percent\": {\"type\": \"integer\"}}}",
        .run = set_volume,
    };
    char memory[128];
    char thread[64];
    tenon_invocation invocation = {.memory = tenon_buffer_on(memory, sizeof memory)};
    tenon_toolbox toolbox = {&tool, 1, &invocation, 1};
    connect_as_device(&device);
    MUST_DO(tenon_tools_declare(&toolbox, &device.peer, &device.call));
    MUST_DO(wait_for(&device, &device.call));
    take_turn(&device, "turn", "Turn the volume down.", thread);
}

enum { RATE = 16000, SOUND_FRAME = RATE / 50 * 2, FRAMES_SAID = 25 };

static struct {
    size_t bytes;
    uint32_t next_sequence;
    size_t hushes;
} played;

static void print_caption(tenon_voice *voice, tenon_json caption) {
    (void)voice;
    tenon_writer *line = begin_line("caption");
    put_member(line, "role", caption, "role");
    put_member(line, "text", caption, "text");
    end_line();
}

static void play(tenon_voice *voice, uint32_t sequence, tenon_span sound) {
    (void)voice;
    MUST(sound.size == SOUND_FRAME);
    played.bytes += sound.size;
    played.next_sequence = sequence + 1;
}

static void hush(tenon_voice *voice, uint32_t sequence) {
    (void)voice;
    MUST(sequence >= played.next_sequence);
    played.hushes++;
}

static void wait_for_state(const tenon_voice *voice, tenon_voice_state state) {
    while (voice->state != state) pump(&device);
}

static void utter(tenon_voice *voice) {
    char sound[SOUND_FRAME];
    for (size_t i = 0; i < sizeof sound; i++) sound[i] = i % 64 < 32 ? 16 : -16;
    MUST_DO(tenon_voice_press(voice));
    wait_for_state(voice, TENON_VOICE_HEARING);
    for (int i = 0; i < FRAMES_SAID; i++) {
        MUST_DO(tenon_voice_send(voice, (tenon_span){sound, sizeof sound}));
    }
    MUST_DO(tenon_voice_release(voice));
    played.bytes = 0;
    while (played.bytes == 0) pump(&device);
    wait_for_state(voice, TENON_VOICE_SPEAKING);
}

static void print_played(const char *step) {
    tenon_writer *line = begin_line(step);
    tenon_put_integer(line, "hushes", (int64_t)played.hushes);
    tenon_put_integer(line, "milliseconds", (int64_t)played.bytes * 20 / SOUND_FRAME);
    end_line();
}

// The first two replies are long, and are cut off. The third is heard to its end.
void talk(void) {
    tenon_voice voice = {
        .codec = "pcm",
        .rate = RATE,
        .on_caption = print_caption,
        .on_sound = play,
        .on_hush = hush,
    };
    connect_as_device(&device);
    MUST_DO(tenon_voice_start(&voice, &device.peer));
    MUST_DO(wait_for(&device, &voice.call));
    MUST(voice.thread[0]);

    utter(&voice);
    MUST_DO(tenon_voice_interrupt(&voice));
    wait_for_state(&voice, TENON_VOICE_IDLE);
    print_played("interrupted");

    utter(&voice);
    utter(&voice);
    wait_for_state(&voice, TENON_VOICE_IDLE);
    print_played("barged_in");
    MUST_DO(tenon_voice_stop(&voice));
    MUST_DO(wait_for(&device, &voice.call));
}

// Its clock counts from its start.
void send_readings(void) {
    enum { MINUTE = 60000, READINGS = 30 };
    char memory[8192];
    tenon_batch batch = tenon_batch_on(memory, sizeof memory);
    for (int64_t i = 1; i <= READINGS; i++) {
        const tenon_measure measures[] = {
            {.metric = "battery.percent", .value = 100 - i},
            {.metric = "position.longitude", .value = -2350, .places = 3},
            {.metric = "battery.charging", .is_flag = true},
            {.metric = "network.name", .text = "Café \"upstairs\"\\\n"},
        };
        MUST_DO(tenon_batch_add(&batch, i * MINUTE, measures, COUNT(measures)));
    }
    const int64_t now = (int64_t)READINGS * MINUTE;
    connect_as_device(&device);
    MUST_DO(tenon_batch_send(&batch, now, &device.peer, &device.call));
    MUST_DO(wait_for(&device, &device.call));
    tenon_writer *line = begin_line("telemetry");
    put_member(line, "stored", tenon_call_result(&device.call), "stored");
    put_member(line, "dropped", tenon_call_result(&device.call), "dropped");

    batch = tenon_batch_on(memory, sizeof memory);
    MUST_DO(tenon_batch_add(&batch, now, &(tenon_measure){"custom.lux", .value = 120}, 1));
    MUST_DO(tenon_batch_note(&batch, now, &device.peer));
    // A note has no reply, and would end with its connection.
    tenon_json lux = {0};
    while (tenon_json_type_of(lux) == TENON_JSON_ABSENT) {
        ask(&device, "POST services/telemetry/methods/latest", "{}");
        MUST_DO(device.call.outcome);
        lux = tenon_json_get(tenon_json_get(tenon_call_result(&device.call), "metrics"),
                             "custom.lux");
    }
    end_line();
}
