#include "libcrypto.h"

static bool sign(void *seed, tenon_span text, uint8_t signature[TENON_SIGNATURE_SIZE]) {
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, TENON_KEY_SIZE);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    size_t size = TENON_SIGNATURE_SIZE;
    const bool is_signed =
        key && context && EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestSign(context, signature, &size, (const uint8_t *)text.data, text.size) == 1;
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return is_signed;
}

bool libcrypto_signer(tenon_signer *signer, uint8_t seed[TENON_KEY_SIZE]) {
    *signer = (tenon_signer){.user = seed, .sign = sign};
    EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, TENON_KEY_SIZE);
    size_t size = TENON_KEY_SIZE;
    const bool is_made = key && EVP_PKEY_get_raw_public_key(key, signer->public_key, &size) == 1;
    EVP_PKEY_free(key);
    return is_made;
}

static bool verify(void *public_key, tenon_span text,
                   const uint8_t signature[TENON_SIGNATURE_SIZE]) {
    EVP_PKEY *key = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, public_key, TENON_KEY_SIZE);
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const uint8_t *bytes = (const uint8_t *)text.data;
    const bool is_genuine =
        key && context && EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1 &&
        EVP_DigestVerify(context, signature, TENON_SIGNATURE_SIZE, bytes, text.size) == 1;
    EVP_MD_CTX_free(context);
    EVP_PKEY_free(key);
    return is_genuine;
}

tenon_verifier libcrypto_verifier(uint8_t public_key[TENON_KEY_SIZE]) {
    return (tenon_verifier){public_key, verify};
}

static bool begin_hash(void *context) {
    return context && EVP_DigestInit_ex(context, EVP_sha256(), NULL) == 1;
}

static bool add_to_hash(void *context, tenon_span bytes) {
    return EVP_DigestUpdate(context, bytes.data, bytes.size) == 1;
}

static bool finish_hash(void *context, uint8_t digest[TENON_DIGEST_SIZE]) {
    return EVP_DigestFinal_ex(context, digest, NULL) == 1;
}

tenon_sha256 libcrypto_sha256(EVP_MD_CTX *context) {
    return (tenon_sha256){context, begin_hash, add_to_hash, finish_hash};
}
