#include "tenon/json.h"

#include <string.h>

// Each `take_` moves `rest` past what it names, or gives false.

static bool take_byte(tenon_span *rest, char byte) {
    if (rest->size == 0 || rest->data[0] != byte) return false;
    tenon_span_take(rest, 1);
    return true;
}

static void skip_space(tenon_span *rest) {
    while (take_byte(rest, ' ') || take_byte(rest, '\n') || take_byte(rest, '\r') ||
           take_byte(rest, '\t')) {}
}

static bool take_mark(tenon_span *rest, char mark) {
    skip_space(rest);
    return take_byte(rest, mark);
}

static bool take_word(tenon_span *rest, const char *word) {
    tenon_span after = *rest;
    if (!tenon_span_is(tenon_span_take(&after, strlen(word)), word)) return false;
    *rest = after;
    return true;
}

static bool take_digits(tenon_span *rest, tenon_span *digits) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] >= '0' && rest->data[size] <= '9') size++;
    *digits = tenon_span_take(rest, size);
    return size > 0;
}

typedef struct {
    tenon_span whole, fraction, exponent;
    bool is_negative, is_exponent_negative;
} numeral;

static bool take_numeral(tenon_span *rest, numeral *parts) {
    *parts = (numeral){.is_negative = take_byte(rest, '-')};
    if (!take_digits(rest, &parts->whole)) return false;
    if (parts->whole.size > 1 && parts->whole.data[0] == '0') return false;
    if (take_byte(rest, '.') && !take_digits(rest, &parts->fraction)) return false;
    if (!take_byte(rest, 'e') && !take_byte(rest, 'E')) return true;
    parts->is_exponent_negative = !take_byte(rest, '+') && take_byte(rest, '-');
    return take_digits(rest, &parts->exponent);
}

static bool take_code_unit(tenon_span *rest, uint32_t *unit) {
    uint8_t bytes[2];
    if (!take_word(rest, "\\u") || !tenon_span_unhex(tenon_span_take(rest, 4), bytes, 2)) {
        return false;
    }
    *unit = (uint32_t)bytes[0] << 8 | bytes[1];
    return true;
}

static bool take_escape(tenon_span *rest, uint32_t *code) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = rest->size > 1 ? memchr(letters, rest->data[1], sizeof letters - 1) : NULL;
    if (letter) {
        tenon_span_take(rest, 2);
        *code = (uint8_t)meanings[letter - letters];
        return true;
    }
    if (!take_code_unit(rest, code)) return false;
    if (*code < 0xD800 || *code > 0xDFFF) return true;
    uint32_t low = 0;
    if (*code > 0xDBFF || !take_code_unit(rest, &low) || low < 0xDC00 || low > 0xDFFF) return false;
    *code = 0x10000 + ((*code - 0xD800) << 10) + (low - 0xDC00);
    return true;
}

static tenon_span in_utf8(uint32_t code, uint8_t bytes[4]) {
    static const uint8_t lead_of_width[] = {0, 0x00, 0xC0, 0xE0, 0xF0};
    const size_t width = 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = width - 1; i > 0; i--, code >>= 6) bytes[i] = (uint8_t)(0x80U | (code & 0x3FU));
    bytes[0] = (uint8_t)(lead_of_width[width] | code);
    return (tenon_span){(const char *)bytes, width};
}

// The next character within quotes. It is empty at their end, and at a fault.
static tenon_span next_character(tenon_span *rest, uint8_t spare[4]) {
    const tenon_span none = {0};
    if (rest->size == 0 || rest->data[0] == '"' || (uint8_t)rest->data[0] < ' ') return none;
    if (rest->data[0] != '\\') return tenon_span_take(rest, tenon_utf8_width(*rest));
    tenon_span after = *rest;
    uint32_t code = 0;
    if (!take_escape(&after, &code)) return none;
    *rest = after;
    return in_utf8(code, spare);
}

static bool take_text(tenon_span *rest) {
    uint8_t spare[4];
    if (!take_byte(rest, '"')) return false;
    while (next_character(rest, spare).size > 0) {}
    return take_byte(rest, '"');
}

static bool take_scalar(tenon_span *rest) {
    numeral parts;
    if (rest->size > 0 && rest->data[0] == '"') return take_text(rest);
    return take_word(rest, "true") || take_word(rest, "false") || take_word(rest, "null") ||
           take_numeral(rest, &parts);
}

static bool take_name(tenon_span *rest) {
    skip_space(rest);
    return take_text(rest) && take_mark(rest, ':');
}

static bool take_value(tenon_span *rest) {
    char closers[TENON_JSON_DEPTH];
    size_t depth = 0;
    for (;;) {
        if (depth > 0 && closers[depth - 1] == '}' && !take_name(rest)) return false;
        const bool is_object = take_mark(rest, '{');
        if (is_object || take_byte(rest, '[')) {
            if (depth == TENON_JSON_DEPTH) return false;
            closers[depth++] = is_object ? '}' : ']';
            if (!take_mark(rest, closers[depth - 1])) continue;
            depth--;
        } else if (!take_scalar(rest)) {
            return false;
        }
        while (depth > 0 && take_mark(rest, closers[depth - 1])) depth--;
        if (depth == 0) return true;
        if (!take_mark(rest, ',')) return false;
    }
}

static tenon_json next_value(tenon_span *rest) {
    skip_space(rest);
    const tenon_span start = *rest;
    if (!take_value(rest)) return (tenon_json){0};
    return (tenon_json){{start.data, start.size - rest->size}};
}

tenon_json tenon_json_parse(tenon_span text) {
    const tenon_json value = next_value(&text);
    skip_space(&text);
    return text.size == 0 ? value : (tenon_json){0};
}

tenon_json_type tenon_json_type_of(tenon_json value) {
    if (value.source.size == 0) return TENON_JSON_ABSENT;
    switch (value.source.data[0]) {
    case 'n': return TENON_JSON_NULL;
    case 't':
    case 'f': return TENON_JSON_FLAG;
    case '"': return TENON_JSON_TEXT;
    case '[': return TENON_JSON_ARRAY;
    case '{': return TENON_JSON_OBJECT;
    default: return TENON_JSON_NUMBER;
    }
}

tenon_json tenon_json_get(tenon_json object, const char *name) {
    tenon_span rest = object.source;
    for (bool has_more = take_byte(&rest, '{'); has_more; has_more = take_mark(&rest, ',')) {
        const tenon_json found = next_value(&rest);
        if (!take_mark(&rest, ':')) break;
        const tenon_json value = next_value(&rest);
        if (tenon_json_is(found, name)) return value;
    }
    return (tenon_json){0};
}

bool tenon_json_next(tenon_json array, tenon_json *item) {
    tenon_span rest = array.source;
    if (!take_byte(&rest, '[')) return false;
    if (item->source.size > 0) {
        tenon_span_take(&rest, (size_t)(item->source.data - rest.data) + item->source.size);
        if (!take_mark(&rest, ',')) return false;
    }
    *item = next_value(&rest);
    return item->source.size > 0;
}

bool tenon_json_is_true(tenon_json value) {
    return tenon_span_is(value.source, "true");
}

bool tenon_json_is(tenon_json value, const char *text) {
    tenon_span wanted = tenon_span_of(text);
    uint8_t spare[4];
    if (!take_byte(&value.source, '"')) return false;
    for (;;) {
        const tenon_span found = next_character(&value.source, spare);
        if (found.size == 0) return wanted.size == 0;
        if (found.size > wanted.size || memcmp(found.data, wanted.data, found.size) != 0) break;
        tenon_span_take(&wanted, found.size);
    }
    return false;
}

bool tenon_json_append(tenon_json text, tenon_buffer *buffer) {
    uint8_t spare[4];
    if (!take_byte(&text.source, '"')) return false;
    for (;;) {
        const tenon_span character = next_character(&text.source, spare);
        if (character.size == 0) return !buffer->has_overflowed;
        tenon_append(buffer, character);
    }
}

bool tenon_json_copy(tenon_json text, char *memory, size_t capacity) {
    tenon_buffer copy = tenon_buffer_on(memory, capacity);
    const bool is_whole = tenon_json_append(text, &copy) && tenon_buffer_text(&copy) &&
                          !tenon_span_has(tenon_buffer_span(&copy), '\0');
    if (!is_whole && capacity > 0) memory[0] = '\0';
    return is_whole;
}

static unsigned digit_at(const numeral *parts, size_t place) {
    if (place < parts->whole.size) return (unsigned)(parts->whole.data[place] - '0');
    place -= parts->whole.size;
    return place < parts->fraction.size ? (unsigned)(parts->fraction.data[place] - '0') : 0;
}

static bool scale(tenon_json number, uint8_t places, bool may_cut, int64_t *scaled) {
    numeral parts;
    uint32_t exponent = 0;
    if (!take_numeral(&number.source, &parts)) return false;
    if (parts.exponent.size > 0 && !tenon_span_number(parts.exponent, &exponent)) {
        exponent = UINT32_MAX;
    }
    const int64_t shift = parts.is_exponent_negative ? -(int64_t)exponent : (int64_t)exponent;
    const int64_t point = (int64_t)parts.whole.size + places + shift;
    const size_t written = parts.whole.size + parts.fraction.size;
    const uint64_t largest = (uint64_t)INT64_MAX + parts.is_negative;

    uint64_t magnitude = 0;
    for (size_t place = 0; place < written || (magnitude > 0 && (int64_t)place < point); place++) {
        const unsigned digit = digit_at(&parts, place);
        if ((int64_t)place < point) {
            if (magnitude > (largest - digit) / 10) return false;
            magnitude = magnitude * 10 + digit;
        } else if (digit != 0 && !may_cut) {
            return false;
        }
    }
    // In two steps, since the lowest number has no positive twin.
    const bool is_below_zero = parts.is_negative && magnitude > 0;
    *scaled = is_below_zero ? -(int64_t)(magnitude - 1) - 1 : (int64_t)magnitude;
    return true;
}

bool tenon_json_integer(tenon_json number, int64_t *integer) {
    return scale(number, 0, false, integer);
}

bool tenon_json_decimal(tenon_json number, uint8_t places, int64_t *scaled) {
    return scale(number, places, true, scaled);
}
