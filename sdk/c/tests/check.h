// What every test file uses. The first failure ends the run.

#ifndef CHECK_H
#define CHECK_H

#include <tenon.h>

#define CHECK(condition) ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition))
#define RUN(test) (announce(#test), (test))
#define COUNT(array) (sizeof(array) / sizeof *(array))

__attribute__((noreturn)) void fail_check(const char *file, int line, const char *condition);
void announce(const char *test);

// From a fixed seed.
uint32_t random_below(uint32_t limit);
// Changes, drops or cuts off some bytes.
void mutate(tenon_buffer *bytes);
// On the heap with nothing after it, so that ASan sees a read past its end.
tenon_span exact_copy(tenon_span bytes);
void release(tenon_span copy);

bool are_equal(tenon_span one, tenon_span other);
tenon_json json_of(const char *text);
// These two last until the run ends.
const char *text_at(tenon_json object, const char *name);
tenon_span bytes_at(tenon_json object, const char *name);

void test_json(void);
void test_frames(tenon_json vectors);
void test_greeting(tenon_json vectors);
void test_calls(void);
void test_device(void);
void test_updates(tenon_json vectors);

#endif
