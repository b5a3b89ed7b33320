#include "tenon/text.h"

#include <string.h>

static int lowered(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static int hex_value(char byte) {
    const int digit = lowered(byte);
    if (digit >= '0' && digit <= '9') return digit - '0';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

tenon_span tenon_span_of(const char *text) {
    return (tenon_span){text, text ? strlen(text) : 0};
}

bool tenon_span_is(tenon_span span, const char *text) {
    return span.size == strlen(text) && (span.size == 0 || memcmp(span.data, text, span.size) == 0);
}

bool tenon_span_is_like(tenon_span span, const char *text) {
    if (span.size != strlen(text)) return false;
    for (size_t i = 0; i < span.size; i++) {
        if (lowered(span.data[i]) != lowered(text[i])) return false;
    }
    return true;
}

bool tenon_span_has(tenon_span span, char byte) {
    return span.size > 0 && memchr(span.data, byte, span.size) != NULL;
}

tenon_span tenon_span_trim(tenon_span span) {
    while (span.size > 0 && is_space(span.data[0])) tenon_span_take(&span, 1);
    while (span.size > 0 && is_space(span.data[span.size - 1])) span.size--;
    return span;
}

tenon_span tenon_span_take(tenon_span *rest, size_t size) {
    const tenon_span taken = {rest->data, size < rest->size ? size : rest->size};
    if (taken.size > 0) {
        rest->data += taken.size;
        rest->size -= taken.size;
    }
    return taken;
}

tenon_span tenon_span_cut(tenon_span *rest, char separator) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] != separator) size++;
    const tenon_span before = tenon_span_take(rest, size);
    tenon_span_take(rest, 1);
    return before;
}

bool tenon_span_number(tenon_span span, uint32_t *number) {
    uint32_t value = 0;
    for (size_t i = 0; i < span.size; i++) {
        const uint32_t digit = (uint32_t)(span.data[i] - '0');
        if (digit > 9 || value > (UINT32_MAX - digit) / 10) return false;
        value = value * 10 + digit;
    }
    *number = value;
    return span.size > 0;
}

bool tenon_span_unhex(tenon_span span, uint8_t *bytes, size_t size) {
    if (span.size != 2 * size) return false;
    for (size_t i = 0; i < size; i++) {
        const int high = hex_value(span.data[2 * i]);
        const int low = hex_value(span.data[2 * i + 1]);
        if (high < 0 || low < 0) return false;
        bytes[i] = (uint8_t)(high * 16 + low);
    }
    return true;
}

size_t tenon_utf8_width(tenon_span span) {
    static const uint32_t smallest_of_width[] = {0, 0, 0x80, 0x800, 0x10000};
    if (span.size == 0) return 0;
    const uint8_t lead = (uint8_t)span.data[0];
    if (lead < 0x80) return 1;

    size_t width = 0;
    while (lead & (0x80U >> width)) width++;
    if (width < 2 || width > 4 || width > span.size) return 0;
    uint32_t code = lead & (0x7FU >> width);
    for (size_t i = 1; i < width; i++) {
        const uint8_t byte = (uint8_t)span.data[i];
        if ((byte & 0xC0U) != 0x80) return 0;
        code = code << 6 | (byte & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest_of_width[width] || code > 0x10FFFF || is_surrogate ? 0 : width;
}
