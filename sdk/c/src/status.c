#include "tenon/status.h"

const char *tenon_explain(tenon_status status) {
    switch (status) {
    case TENON_OK: return "done";
    case TENON_PENDING: return "under way";
    case TENON_INVALID: return "an argument or a setting is not valid";
    case TENON_BUSY: return "what was begun before is still under way";
    case TENON_TOO_LARGE: return "it does not fit in its buffer";
    case TENON_MALFORMED: return "the host has broken the protocol";
    case TENON_DISCONNECTED: return "there is no connection to the host";
    case TENON_CANCELLED: return "the call has been cancelled";
    case TENON_REFUSED: return "the host has refused";
    case TENON_CRYPTO_FAILED: return "signing or hashing has failed";
    case TENON_UP_TO_DATE: return "there is no update";
    case TENON_STORAGE_FAILED: return "the image could not be written or read back";
    case TENON_WRONG_MODEL: return "the image is for another model";
    case TENON_WRONG_SIGNATURE: return "the image's signature is not that of a trusted key";
    case TENON_UNORDERED_DOWNGRADE: return "the image is not newer, and has no order to roll back";
    case TENON_WRONG_ORDER: return "no trusted key has ordered a rollback between these versions";
    case TENON_IMAGE_TOO_LARGE: return "the image is larger than the room for it";
    case TENON_WRONG_HASH: return "the image's SHA-256 is not the one that was signed";
    }
    return "an unknown status";
}
