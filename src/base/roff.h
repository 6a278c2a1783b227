/* Man pages, written from the same tables as --help. Every text is escaped. */
#pragma once

#include "base/options.h"

/* The title and the NAME section. */
void roff_begin(struct buffer *out, const char *program, int section, const char *version,
                const char *summary);

/* A request with one argument, such as ".SH" and "OPTIONS". */
void roff_request(struct buffer *out, const char *request, const char *text);

void roff_paragraph(struct buffer *out, const char *text);

/* An entry of a list of terms. */
void roff_entry(struct buffer *out, const char *term, const char *text);

/* As `options_describe` and `examples_describe`. */
void roff_options(struct buffer *out, const struct options *options, int first, int end);
void roff_examples(struct buffer *out, const char *program, const char *examples);

/* The SEE ALSO section, with the other programs. */
void roff_end(struct buffer *out, const char *program);
