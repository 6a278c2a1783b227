/* One line on standard error for each thing worth knowing, with its time. */
#pragma once

#include "base/error.h"

void log_line(const char *format, ...) PRINTF_LIKE(1);
