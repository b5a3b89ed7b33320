// How anything in this library ends.

#ifndef TENON_STATUS_H
#define TENON_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    TENON_OK,
    TENON_PENDING,
    TENON_INVALID,
    TENON_BUSY,
    TENON_TOO_LARGE,
    TENON_MALFORMED,
    TENON_DISCONNECTED,
    TENON_CANCELLED,
    TENON_REFUSED,
    TENON_CRYPTO_FAILED,

    // Of updates only. All but the first are failures to report.
    TENON_UP_TO_DATE,
    TENON_STORAGE_FAILED,
    TENON_WRONG_MODEL,
    TENON_WRONG_SIGNATURE,
    TENON_UNORDERED_DOWNGRADE,
    TENON_WRONG_ORDER,
    TENON_IMAGE_TOO_LARGE,
    TENON_WRONG_HASH
} tenon_status;

// Its cause, in words for a log or a report.
const char *tenon_explain(tenon_status status);

#ifdef __cplusplus
}
#endif

#endif
