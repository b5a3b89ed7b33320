#include "file_sink.h"

#include <fcntl.h>
#include <unistd.h>

static bool write_piece(void *path, uint32_t offset, tenon_span piece) {
    const int file = open(path, offset == 0 ? O_WRONLY | O_CREAT | O_TRUNC : O_WRONLY, 0644);
    if (file < 0) return false;
    const bool is_whole = pwrite(file, piece.data, piece.size, offset) == (ssize_t)piece.size;
    return close(file) == 0 && is_whole;
}

static bool read_piece(void *path, uint32_t offset, void *memory, size_t size) {
    const int file = open(path, O_RDONLY);
    if (file < 0) return false;
    const bool is_whole = pread(file, memory, size, offset) == (ssize_t)size;
    close(file);
    return is_whole;
}

tenon_sink file_sink(char *path, uint32_t capacity) {
    return (tenon_sink){capacity, path, write_piece, read_piece};
}
