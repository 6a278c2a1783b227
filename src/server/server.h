/* migbookd: one libuv loop that owns the ledger. */
#pragma once

#include <openssl/ssl.h>
#include <uv.h>

#include "api/api.h"

enum {
    CONNECTION_LIMIT = 4096, /* A quarter of them for any one user. */

    /* For a TCP connection that has not authenticated. */
    STRANGER_LIMIT = 64,
    STRANGER_INPUT_LIMIT = 16384,
    STRANGER_MILLISECONDS = 10000,

    /* One less than libuv's threads, so that looking up a new client never waits for a read. */
    READER_LIMIT = 3,
};

struct server_options {
    const char *socket;
    const char *admin_group;
    const char *listen;
    const char *certificate;
    const char *key;
};

struct connection {
    union {
        uv_handle_t handle;
        uv_stream_t stream;
        uv_pipe_t pipe;
        uv_tcp_t tcp;
    };
    struct server *server;
    struct caller caller;
    uid_t uid;
    SSL *tls;

    struct buffer input;
    size_t consumed; /* Of the input: the lines that have been taken. */
    size_t received; /* The bytes of all its lines. */
    struct buffer output;

    struct call *unfinished; /* Its next request waits for this one. */
    uint64_t ticket;         /* Its place in the wait for a reader. */
    struct call *watch;
    int64_t backlog_at_stall; /* Of a watcher, when it stopped reading. Else -1. */
    uint64_t deadline;        /* In loop time: for a stranger, and for one that lingers. */

    bool identified;
    bool listening;   /* libuv is reading from it. */
    bool input_ended; /* No more lines will come, or be taken. */
    bool peer_done;   /* It has closed its sending side. */
    bool shut_down;
    bool replies_are_out;
    bool lent; /* A pool thread is working for it, so it must not be freed. */
    bool closed;
};

struct reader {
    uv_work_t work;
    struct buffer reply;
    struct store *store;
    struct connection *connection; /* NULL while it is free. */
};

struct answered {
    struct connection *connection;
    struct call *call;
};

struct server {
    uv_loop_t loop;
    uv_pipe_t local;
    uv_tcp_t remote;
    uv_signal_t signals[3];
    uv_check_t turn;
    uv_idle_t hurry;
    uv_timer_t tick;

    struct server_options options;
    SSL_CTX *tls;
    int socket_lock;
    int connection_limit;
    struct ledger *ledger;
    struct chores chores;

    VECTOR(struct connection *) connections;
    int first_served;
    uint64_t tickets;
    VECTOR(struct answered) answered; /* In this turn. Their replies wait for its commit. */
    struct reader readers[READER_LIMIT];
    char scratch[65536];

    uint64_t chores_resume_at;
    bool storage_failing;
    bool stopping;
};

/* server.c. The sockets are claimed first, so that a second service fails before it does harm. */
bool server_open(struct server *server, const struct server_options *options, struct error *error);

/* Serves until it is told to stop. */
bool server_run(struct server *server, struct ledger *ledger, struct error *error);
void server_close(struct server *server);

/* accept.c */
void accept_connection(uv_stream_t *listener, int status);

/* connection.c */
void connection_update(struct connection *connection);

/* Its next request, or NULL if it has none that may run now. */
struct call *connection_next_call(struct connection *connection);
bool connection_has_work(const struct connection *connection);
bool connection_is_backed_up(const struct connection *connection);

/* Takes no more requests, and closes once the replies are out. */
void connection_wind_up(struct connection *connection);

/* Safe to repeat: a read error and a failed write may both end up here. */
void connection_close(struct connection *connection);

/* A pool thread has finished with it. Returns false if it was closed meanwhile, and is now freed.
 */
bool connection_take_back(struct connection *connection);

/* turn.c */
void turn_take(struct server *server);

/* readers.c */
void readers_dispatch(struct server *server);

/* tls.c */
SSL_CTX *tls_server_context(const char *certificate, const char *key, struct error *error);
SSL *tls_accept(SSL_CTX *context);

enum tls_state {
    TLS_OPEN,
    TLS_ENDED, /* The peer has said that it sends no more. */
    TLS_BROKEN,
};

enum tls_state tls_decrypt(SSL *tls, const char *bytes, size_t length, struct buffer *plain);

/* Replaces `bytes` with what is to be sent: its encryption, after any of the handshake. */
void tls_encrypt(SSL *tls, struct buffer *bytes, bool last);
