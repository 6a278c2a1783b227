/* Whole files, read as people save them and written so that none is ever seen half done. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"

#define FILE_LIMIT ((size_t)256 << 20)

/* Reads `path`, or standard input for "-", into UTF-8 with plain newlines and no byte order
 * mark, colour codes or Markdown fences. UTF-16 and Windows-1252 are converted, and no-break spaces
 * become spaces. */
bool file_read_text(const char *path, struct buffer *text, struct error *error);

/* What a message calls `path`. */
const char *file_name(const char *path);

/* Like `file_read_text`, for bytes that are already in `text`. `path` is for the error. */
bool file_decode_text(const char *path, struct buffer *text, struct error *error);

/* Replaces `path` in one step, durably. The umask applies to `mode`. */
bool file_write(const char *path, const struct buffer *content, mode_t mode, struct error *error);

/* Makes the folder's entry for `path` durable. */
void file_sync_folder(const char *path);

/* Creates the missing folders that lead to `path`, but not `path` itself. */
bool file_make_parents(const char *path, mode_t mode, struct error *error);

/* Takes the lock file beside `path`, until the descriptor is closed or the process ends.
 * Returns -1 with STATUS_CONFLICT if another process has it. */
int file_lock_beside(const char *path, struct error *error);
bool file_is_locked_beside(const char *path);
