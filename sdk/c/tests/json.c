#include "check.h"

#include <string.h>

static bool is_json(tenon_span text) {
    const tenon_span copy = exact_copy(text);
    const bool is_value = tenon_json_type_of(tenon_json_parse(copy)) != TENON_JSON_ABSENT;
    release(copy);
    return is_value;
}

static void only_the_standard_grammar_is_taken(void) {
    static const char *const good[] = {
        "0",
        "-0.0e-0",
        " [ ] ",
        "{\"\":{}}",
        "[[],{},null]",
        "\"\\u0000\\/\"",
        "\"\\ud83d\\ude00\"",
        "\"\xf4\x8f\xbf\xbf\"",
        "\t{ \"a\" : [ 1 , true ] }\r\n",
    };
    static const char *const bad[] = {
        "",
        " ",
        "01",
        "1.",
        ".5",
        "+1",
        "-",
        "1e",
        "1e+-1",
        "NaN",
        "tru",
        "nulll",
        "[1,]",
        "[,1]",
        "[1 2]",
        "[}",
        "{]",
        "[1]]",
        "{\"a\"}",
        "{\"a\":}",
        "{\"a\":1,}",
        "{a:1}",
        "{1:1}",
        "'a'",
        "1 1",
        "\"a",
        "\"\\",
        "\"\\x\"",
        "\"\\u12\"",
        "\"\\u12\"\"",
        "\"\\ud83d\"",
        "\"\\ude00\"",
        "\"\\ud83d\\u0041\"",
        "\"\n\"",
        "\"\xc0\xaf\"",
        "\"\xed\xa0\x80\"",
        "\"\xf4\x90\x80\x80\"",
        "\"\xe2\x82\"",
        "\"\xff\"",
        "\xef\xbb\xbf{}",
        "/**/1",
    };
    for (size_t i = 0; i < COUNT(good); i++) CHECK(is_json(tenon_span_of(good[i])));
    for (size_t i = 0; i < COUNT(bad); i++) CHECK(!is_json(tenon_span_of(bad[i])));
}

static void nesting_is_bounded(void) {
    char text[2 * (TENON_JSON_DEPTH + 1)];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    CHECK(is_json((tenon_span){text + 1, sizeof text - 2}));
    CHECK(!is_json((tenon_span){text, sizeof text}));
}

static void members_are_found_by_what_their_names_mean(void) {
    const tenon_json object =
        json_of("{\"x\": {\"é\": 1}, \"\\u00e9\": \"\\ud83d\\ude00\\n\", \"é\": 3}");
    char text[6];
    CHECK(tenon_json_copy(tenon_json_get(object, "é"), text, 6) && strcmp(text, "😀\n") == 0);
    CHECK(!tenon_json_copy(tenon_json_get(object, "é"), text, 5) && text[0] == '\0');
    CHECK(!tenon_json_copy(json_of("\"a\\u0000b\""), text, sizeof text));
    CHECK(!tenon_json_is(json_of("\"a\\u0000\""), "a"));
    CHECK(tenon_json_type_of(tenon_json_get(tenon_json_get(object, "y"), "z")) ==
          TENON_JSON_ABSENT);
}

static void numbers_are_exact_or_refused(void) {
    int64_t found = 0;
    CHECK(tenon_json_integer(json_of("-9223372036854775808"), &found) && found == INT64_MIN);
    CHECK(tenon_json_integer(json_of("30.0"), &found) && found == 30);
    CHECK(tenon_json_integer(json_of("0.3E2"), &found) && found == 30);
    CHECK(tenon_json_integer(json_of("0e99999999999"), &found) && found == 0);
    CHECK(tenon_json_decimal(json_of("-3.7199"), 2, &found) && found == -371);
    CHECK(tenon_json_decimal(json_of("5e-99999999999"), 2, &found) && found == 0);
    static const char *const unfit[] = {"9223372036854775808", "0.5", "1e19", "1e99999999999",
                                        "\"1\""};
    for (size_t i = 0; i < COUNT(unfit); i++) CHECK(!tenon_json_integer(json_of(unfit[i]), &found));
}

static void text_is_escaped(void) {
    char memory[64];
    tenon_span json;
    tenon_writer writer = tenon_writer_on(memory, sizeof memory);
    tenon_put_object(&writer, NULL);
    tenon_put_text(&writer, "a\"", "\\\n\xffé");
    tenon_put_decimal(&writer, "b", -5, 3);
    CHECK(tenon_writer_finish(&writer, &json) == TENON_OK);
    CHECK(tenon_span_is(json, "{\"a\\\"\":\"\\\\\\u000a\\ufffdé\",\"b\":-0.005}"));
}

static void a_misused_writer_gives_nothing(void) {
    char memory[256];
    tenon_span json;
    tenon_writer writers[6];
    for (size_t i = 0; i < COUNT(writers); i++) writers[i] = tenon_writer_on(memory, sizeof memory);
    tenon_put_flag(&writers[1], "named", true);
    tenon_put_object(&writers[2], NULL);
    tenon_put_flag(&writers[2], NULL, true);
    tenon_put_flag(&writers[3], NULL, true);
    tenon_put_flag(&writers[3], NULL, true);
    tenon_put_json(&writers[4], NULL, tenon_span_of("1, 2"));
    for (int i = 0; i <= TENON_JSON_DEPTH; i++) tenon_put_array(&writers[5], NULL);
    for (size_t i = 0; i < COUNT(writers); i++) {
        CHECK(tenon_writer_finish(&writers[i], &json) == TENON_INVALID && json.size == 0);
    }
}

static void put_random_document(tenon_writer *writer) {
    tenon_put_array(writer, NULL);
    for (uint32_t left = random_below(20); left > 0; left--) {
        const char *name = (writer->nesting & 1U) ? "n\té" : NULL;
        switch (random_below(6)) {
        case 0: tenon_put_object(writer, name); break;
        case 1: tenon_put_array(writer, name); break;
        case 2: tenon_put_text(writer, name, random_below(2) ? "\"\\😀\x01" : NULL); break;
        case 3: tenon_put_flag(writer, name, random_below(2)); break;
        case 4: tenon_put_decimal(writer, name, (int64_t)random_below(2000) - 1000, 1); break;
        default:
            if (writer->depth > 1) tenon_put_end(writer);
        }
    }
}

static void any_text_and_number_come_back(void) {
    static const char *const letters[] = {"a",    "\"", "\\", "\n", "\x7f",
                                          "\x1f", "é",  "三", "😀", "u"};
    for (int round = 0; round < 3000; round++) {
        char text_memory[64];
        tenon_buffer text = tenon_buffer_on(text_memory, sizeof text_memory);
        for (uint32_t left = random_below(12); left > 0; left--) {
            tenon_append_text(&text, letters[random_below(COUNT(letters))]);
        }
        const int64_t wide = ((int64_t)random_below(UINT32_MAX) - INT32_MAX) * INT32_MAX;
        const int64_t number = wide / (int64_t)(UINT64_C(1) << random_below(62));
        const uint8_t places = (uint8_t)random_below(25);

        char memory[256];
        tenon_span json;
        tenon_writer writer = tenon_writer_on(memory, sizeof memory);
        tenon_put_object(&writer, NULL);
        tenon_put_text(&writer, "text", tenon_buffer_text(&text));
        tenon_put_decimal(&writer, text.data, number, places);
        CHECK(tenon_writer_finish(&writer, &json) == TENON_OK);

        int64_t found = 0;
        const tenon_json object = tenon_json_parse(json);
        CHECK(tenon_json_is(tenon_json_get(object, "text"), text.data));
        CHECK(tenon_json_decimal(tenon_json_get(object, text.data), places, &found));
        CHECK(found == number);
    }
}

static void what_is_written_is_whole_or_too_large(void) {
    for (int round = 0; round < 3000; round++) {
        const char zeros[200] = {0};
        const tenon_span memory = exact_copy((tenon_span){zeros, random_below(sizeof zeros)});
        tenon_writer writer = tenon_writer_on((char *)memory.data, memory.size);
        put_random_document(&writer);
        tenon_span json;
        const tenon_status status = tenon_writer_finish(&writer, &json);
        CHECK(status == TENON_TOO_LARGE || (status == TENON_OK && is_json(json)));
        if (json.size > 0) {
            CHECK(!is_json((tenon_span){json.data, random_below((uint32_t)json.size)}));
        }
        release(memory);
    }
}

static void the_parts_of_what_is_taken_are_json(void) {
    size_t taken = 0;
    for (int round = 0; round < 20000; round++) {
        char memory[1024];
        tenon_span json;
        tenon_writer writer = tenon_writer_on(memory, sizeof memory);
        put_random_document(&writer);
        CHECK(tenon_writer_finish(&writer, &json) == TENON_OK);
        mutate(&writer.out);
        const tenon_span copy = exact_copy(tenon_buffer_span(&writer.out));
        const tenon_json array = tenon_json_parse(copy);
        for (tenon_json item = {0}; tenon_json_next(array, &item); taken++) {
            int64_t number = 0;
            const tenon_json member = tenon_json_get(item, "n\té");
            tenon_buffer text = tenon_buffer_on(memory, sizeof memory);
            CHECK(is_json(item.source) && (member.source.size == 0 || is_json(member.source)));
            CHECK(tenon_json_append(item, &text) == (tenon_json_type_of(item) == TENON_JSON_TEXT));
            CHECK(!tenon_json_decimal(item, 1, &number) ||
                  tenon_json_type_of(item) == TENON_JSON_NUMBER);
        }
        release(copy);
    }
    CHECK(taken > 500);
}

void test_json(void) {
    RUN(only_the_standard_grammar_is_taken());
    RUN(nesting_is_bounded());
    RUN(members_are_found_by_what_their_names_mean());
    RUN(numbers_are_exact_or_refused());
    RUN(text_is_escaped());
    RUN(a_misused_writer_gives_nothing());
    RUN(any_text_and_number_come_back());
    RUN(what_is_written_is_whole_or_too_large());
    RUN(the_parts_of_what_is_taken_are_json());
}
