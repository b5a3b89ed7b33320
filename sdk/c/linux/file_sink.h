// A file in the place of a flash partition.

#ifndef FILE_SINK_H
#define FILE_SINK_H

#include <tenon/update.h>

// It keeps the pointer.
tenon_sink file_sink(char *path, uint32_t capacity);

#endif
