/* TLS over memory buffers, so that libuv keeps the socket. */
#pragma once

#include <openssl/ssl.h>

#include "server/lines.h"

/* Both give NULL on failure. The caller frees the results with OpenSSL's own functions. */
SSL_CTX *tls_server_context(const char *certificate, const char *key, struct error *error);
SSL *tls_accept(SSL_CTX *context);

/* Adds what the bytes say to `input`, and ends that if the peer says that it sends no more. After
 * false, only `tls_take_output` may follow, for the alert that tells the peer why. */
bool tls_decrypt(SSL *tls, const char *bytes, size_t length, struct lines *input);

/* Adds the records for `plain` to `out`, and with `last` the notice that no more will follow. */
bool tls_encrypt(SSL *tls, const struct buffer *plain, bool last, struct buffer *out);

/* Adds what TLS itself has to say, such as its part of the handshake. */
void tls_take_output(SSL *tls, struct buffer *out);
