// The library's cryptography, from OpenSSL. Each keeps the pointer that it is given.

#ifndef LIBCRYPTO_H
#define LIBCRYPTO_H

#include <tenon/crypto.h>

#include <openssl/evp.h>

bool libcrypto_signer(tenon_signer *signer, uint8_t seed[TENON_KEY_SIZE]);
tenon_verifier libcrypto_verifier(uint8_t public_key[TENON_KEY_SIZE]);
tenon_sha256 libcrypto_sha256(EVP_MD_CTX *context);

#endif
