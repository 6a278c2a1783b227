#pragma once

/* Has libuv and OpenSSL run out of memory as the rest of the program does, with a message and a
 * status. Left to itself, libuv aborts. Call it before anything else of theirs. */
void share_allocator(void);
