/* The present state in Prometheus's text format. */
#pragma once

#include "base/buffer.h"
#include "report/survey.h"

void metrics_write(const struct source *source, struct buffer *out);
