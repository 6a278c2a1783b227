/* TLS over memory buffers, so that libuv keeps the socket. */
#include <openssl/err.h>
#include <string.h>

#include "server/server.h"

static SSL_CTX *fail_with(SSL_CTX *context, const char *what, const char *path, struct error *error)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    error_set(error, STATUS_BAD_REQUEST, "cannot use %s %s: %s", what, path,
              text_or(reason, "it is not valid"));
    SSL_CTX_free(context);
    return NULL;
}

SSL_CTX *tls_server_context(const char *certificate, const char *key, struct error *error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    INVARIANT(context != NULL);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);

    /* An empty passphrase, or OpenSSL would stop to ask for one on the terminal. */
    SSL_CTX_set_default_passwd_cb_userdata(context, &(char[]){""});
    if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1)
        return fail_with(context, "the certificate", certificate, error);
    if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return fail_with(context, "the key", key, error);

    SSL_CTX_set_default_passwd_cb_userdata(context, NULL);
    return context;
}

SSL *tls_accept(SSL_CTX *context)
{
    SSL *tls = SSL_new(context);
    INVARIANT(tls != NULL);
    SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_accept_state(tls);
    return tls;
}

enum tls_state tls_decrypt(SSL *tls, const char *bytes, size_t length, struct buffer *plain)
{
    ERR_clear_error();
    if (BIO_write(SSL_get_rbio(tls), bytes, (int)length) != (int)length)
        return TLS_BROKEN;

    char chunk[16384];
    int got = 0;
    while ((got = SSL_read(tls, chunk, sizeof chunk)) > 0)
        buffer_add_bytes(plain, chunk, (size_t)got);

    int why = SSL_get_error(tls, got);
    if (why == SSL_ERROR_WANT_READ)
        return TLS_OPEN;
    return why == SSL_ERROR_ZERO_RETURN ? TLS_ENDED : TLS_BROKEN;
}

void tls_encrypt(SSL *tls, struct buffer *bytes, bool last)
{
    size_t written = 0;
    if (bytes->length > 0)
        SSL_write_ex(tls, bytes->bytes, bytes->length, &written);
    if (last && SSL_is_init_finished(tls))
        SSL_shutdown(tls);
    buffer_cut(bytes, 0);

    char chunk[16384];
    for (int got; (got = BIO_read(SSL_get_wbio(tls), chunk, sizeof chunk)) > 0;)
        buffer_add_bytes(bytes, chunk, (size_t)got);
}
