// The cryptography that the application supplies. Each function gives false if it has failed.

#ifndef TENON_CRYPTO_H
#define TENON_CRYPTO_H

#include "tenon/text.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TENON_KEY_SIZE = 32, TENON_SIGNATURE_SIZE = 64, TENON_DIGEST_SIZE = 32 };

// Ed25519, with the device's own key.
typedef struct {
    uint8_t public_key[TENON_KEY_SIZE];
    void *user;
    bool (*sign)(void *user, tenon_span text, uint8_t signature[TENON_SIGNATURE_SIZE]);
} tenon_signer;

// Ed25519, with the public key, or any of the keys, that may sign firmware.
typedef struct {
    void *user;
    bool (*verify)(void *user, tenon_span text, const uint8_t signature[TENON_SIGNATURE_SIZE]);
} tenon_verifier;

// One hash is made at a time. After a failure, `begin` may come again with no `finish`.
typedef struct {
    void *user;
    bool (*begin)(void *user);
    bool (*add)(void *user, tenon_span bytes);
    bool (*finish)(void *user, uint8_t digest[TENON_DIGEST_SIZE]);
} tenon_sha256;

#ifdef __cplusplus
}
#endif

#endif
