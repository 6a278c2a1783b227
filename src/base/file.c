#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/time_text.h"

static bool read_all(FILE *file, const char *path, struct buffer *bytes, struct error *error)
{
    char chunk[1 << 16];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        if (bytes->length + got > FILE_LIMIT)
            return FAIL(error, STATUS_TOO_LARGE, "%s is larger than %zu MiB", path,
                        FILE_LIMIT >> 20);
        buffer_add_bytes(bytes, chunk, got);
    }
    return !ferror(file) || FAIL_INPUT(error, "cannot read %s: %s", path, strerror(errno));
}

static const char *guess_encoding(const struct buffer *bytes)
{
    const char *text = buffer_text(bytes);
    if (text_starts_with(text, "\xFF\xFE") || text_starts_with(text, "\xFE\xFF"))
        return "UTF-16";
    if (bytes->length >= 2 && (text[0] == '\0') != (text[1] == '\0'))
        return text[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
    return text_is_utf8(text, bytes->length) ? NULL : "WINDOWS-1252";
}

static bool convert(struct buffer *bytes, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;

    size_t room = 3 * bytes->length;
    char *converted = allocate(room + 1, 1);
    char *input = bytes->bytes;
    char *output = converted;
    size_t left = bytes->length;
    bool whole = iconv(converter, &input, &left, &output, &room) != (size_t)-1;
    iconv_close(converter);

    buffer_cut(bytes, 0);
    buffer_add_bytes(bytes, converted, (size_t)(output - converted));
    free(converted);
    return whole;
}

/* The length of what an editor, a terminal or a chat left at `at`, and is no part of the text. */
static size_t litter_length(const char *at, bool begins_line)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    static const char end_of_file[] = "\x1A";
    static const char colour[] = "\x1B[";

    if (text_starts_with(at, byte_order_mark))
        return strlen(byte_order_mark);
    if (text_equal(at, end_of_file))
        return strlen(end_of_file);
    if (begins_line && text_starts_with(at, "```"))
        return strcspn(at, "\r\n");
    if (!text_starts_with(at, colour))
        return 0;

    size_t length = strlen(colour) + strspn(at + strlen(colour), "0123456789;");
    return at[length] == 'm' || at[length] == 'K' ? length + 1 : 0;
}

static void normalize(struct buffer *text)
{
    static const char no_break_space[] = "\xC2\xA0";

    size_t length = 0;
    for (const char *at = buffer_text(text); *at != '\0'; at++) {
        if (*at >= ' ' && *at <= '~' && *at != '`') {
            text->bytes[length++] = *at;
            continue;
        }

        size_t litter = litter_length(at, length == 0 || text->bytes[length - 1] == '\n');
        if (litter > 0) {
            at += litter - 1;
        } else if (text_starts_with(at, no_break_space)) {
            text->bytes[length++] = ' ';
            at++;
        } else if (*at != '\r') {
            text->bytes[length++] = *at;
        } else if (at[1] != '\n') {
            text->bytes[length++] = '\n';
        }
    }
    buffer_cut(text, length);
}

bool file_decode_text(const char *path, struct buffer *text, struct error *error)
{
    if (text_starts_with(buffer_text(text), "PK\x03\x04"))
        return FAIL_INPUT(error, "%s is a workbook or an archive; save it as CSV", path);

    const char *encoding = guess_encoding(text);
    if ((encoding != NULL && !convert(text, encoding)) || strlen(buffer_text(text)) != text->length)
        return FAIL_INPUT(error, "%s is not a text file", path);

    normalize(text);
    return true;
}

const char *file_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

bool file_read_text(const char *path, struct buffer *text, struct error *error)
{
    if (text_equal(path, "-"))
        return read_all(stdin, file_name(path), text, error) &&
               file_decode_text(file_name(path), text, error);

    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return FAIL_INPUT(error, "cannot read %s: %s", path, strerror(errno));

    bool complete = read_all(file, path, text, error);
    fclose(file);
    return complete && file_decode_text(path, text, error);
}

static bool write_and_sync(int descriptor, const struct buffer *content)
{
    for (size_t done = 0; done < content->length;) {
        ssize_t written = write(descriptor, content->bytes + done, content->length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAXIMUM(written, 0);
    }
    return fsync(descriptor) == 0;
}

bool file_write(const char *path, const struct buffer *content, mode_t mode, struct error *error)
{
    struct buffer draft = {0};
    buffer_format(&draft, "%s.%d-%lld.tmp", path, getpid(), (long long)monotonic_microseconds());

    int descriptor = open(draft.bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool written =
        descriptor >= 0 && write_and_sync(descriptor, content) && rename(draft.bytes, path) == 0;
    if (written) {
        file_sync_folder(path);
    } else {
        error_set(error, STATUS_CONFLICT, "cannot write %s: %s", path, strerror(errno));
        unlink(draft.bytes);
    }

    if (descriptor >= 0)
        close(descriptor);
    buffer_free(&draft);
    return written;
}

void file_sync_folder(const char *path)
{
    char *copy = text_duplicate(path);
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(copy);
}

bool file_make_parents(const char *path, mode_t mode, struct error *error)
{
    char *folder = text_duplicate(path);
    bool made = true;
    for (char *slash = strchr(folder, '/'); slash != NULL && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash != folder && access(folder, F_OK) != 0 && mkdir(folder, mode) != 0 &&
            errno != EEXIST)
            made = FAIL(error, STATUS_CONFLICT, "cannot create %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return made;
}

/* Links are followed, so that two names of one file share a lock. */
static int open_lock(const char *path, int flags)
{
    char real[PATH_MAX];
    struct buffer name = {0};
    buffer_format(&name, "%s.lock", realpath(path, real) != NULL ? real : path);
    int descriptor = open(name.bytes, flags | O_CLOEXEC, 0600);
    buffer_free(&name);
    return descriptor;
}

int file_lock_beside(const char *path, struct error *error)
{
    int descriptor = open_lock(path, O_RDWR | O_CREAT);
    if (descriptor < 0) {
        error_set(error, STATUS_STORAGE, "cannot create %s.lock: %s", path, strerror(errno));
        return -1;
    }

    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(descriptor, F_OFD_SETLK, &lock) != 0) {
        error_set(error, STATUS_CONFLICT, "another process is using %s", path);
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool file_is_locked_beside(const char *path)
{
    int descriptor = open_lock(path, O_RDONLY);
    if (descriptor < 0)
        return false;

    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    bool locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(descriptor);
    return locked;
}
