#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

void process_open(struct process *process)
{
    static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    *process = (struct process){0};

    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&process->watched);
    sigaddset(&process->watched, SIGCHLD);
    for (int i = 0; i < LENGTH(forwarded); i++) {
        /* What was ignored, as under nohup, stays so. */
        struct sigaction inherited;
        if (sigaction(forwarded[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaddset(&process->watched, forwarded[i]);
    }

    /* With SIGTTOU blocked, a message cannot stop us when the command has taken the terminal. */
    sigset_t blocked = process->watched;
    sigaddset(&blocked, SIGTTOU);
    sigprocmask(SIG_BLOCK, &blocked, &process->inherited_mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void process_close(struct process *process)
{
    sigprocmask(SIG_SETMASK, &process->inherited_mask, NULL);
}

static _Noreturn void become(const struct process *process, char **command, int output, int report)
{
    /* If this process is killed, nothing renews the lease, and the GPU will go to another. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &process->inherited_mask, NULL);
    if (output >= 0)
        dup2(output, STDOUT_FILENO);

    execvp(command[0], command);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) > 0 ? 127 : 126);
}

bool process_start(struct process *process, char **command, int output, struct error *error)
{
    /* The pipe closes without a word if the exec succeeds. */
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return FAIL(error, STATUS_CONFLICT, "cannot run %s: %s", command[0], strerror(errno));

    pid_t id = fork();
    if (id == 0)
        become(process, command, output, report[1]);

    int cause = id < 0 ? errno : 0;
    close(report[1]);
    if (id > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(id, NULL, 0);
    close(report[0]);

    process->id = cause == 0 ? id : 0;
    return cause == 0 ||
           FAIL(error, STATUS_NOT_FOUND, "cannot run %s: %s", command[0], strerror(cause));
}

bool process_lives(struct process *process)
{
    for (;;) {
        int status = 0;
        pid_t id = waitpid(-1, &status, WNOHANG);
        if (id <= 0)
            return id == 0;
        if (id == process->id) {
            process->exited = true;
            process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        }
    }
}

int process_wait(struct process *process, int milliseconds)
{
    siginfo_t about;
    struct timespec limit = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    int number = sigtimedwait(&process->watched, &about, &limit);
    process_lives(process);
    if (number <= 0 || number == SIGCHLD)
        return 0;

    /* Ctrl-C has reached the whole group already. A hang-up may have reached only its leader. */
    bool from_terminal = about.si_code == SI_KERNEL && number != SIGHUP;
    if (process->id > 0 && !process->exited && !from_terminal)
        kill(process->id, number);
    else if (process->exited && number != SIGHUP)
        process_signal_all(number);
    return number;
}

static pid_t parent_of(pid_t id)
{
    char line[1024] = "";
    FILE *file = fopen(phrase_format("/proc/%d/stat", id).text, "re");
    if (file == NULL)
        return 0;
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);

    /* "pid (name) S parent", where the name may hold anything. */
    const char *name_end = strrchr(line, ')');
    return name_end != NULL && name_end + 4 < line + length ? (pid_t)strtol(name_end + 4, NULL, 10)
                                                            : 0;
}

static bool is_descendant(pid_t id)
{
    const int depth_limit = 4096;
    for (int depth = 0; depth < depth_limit && id > 0; depth++) {
        id = parent_of(id);
        if (id == getpid())
            return true;
    }
    return false;
}

void process_signal_all(int number)
{
    DIR *processes = opendir("/proc");
    if (processes == NULL)
        return;

    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;) {
        int64_t id = 0;
        if (text_to_integer(entry->d_name, &id) && is_descendant((pid_t)id)) {
            kill((pid_t)id, number);
            kill((pid_t)id, SIGCONT);
        }
    }
    closedir(processes);
}
