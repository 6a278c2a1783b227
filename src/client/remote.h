/* A TLS connection whose certificate and name have been verified. */
#pragma once

#include <openssl/ssl.h>

#include "base/error.h"

/* `trusted` is a PEM file, or NULL for the system's authorities. The caller closes `*socket` if it
 * is not -1, also after a failure. */
SSL *remote_connect(const char *server, const char *trusted, int *socket, struct error *error);

/* For sending, receiving and connecting. 0 is no limit. */
void socket_set_timeout(int socket, int seconds);
