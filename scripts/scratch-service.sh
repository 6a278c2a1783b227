# shellcheck shell=bash
# For scripts that need a service of their own. It lives, with the folder $scratch, until the script
# ends. The socket goes there because the checkout's own path may be too long for one.

scratch=$(mktemp -d)
service=
export MIGBOOK_SOCKET=$scratch/migbook.sock
unset MIGBOOK_SERVER MIGBOOK_TOKEN MIGBOOK_TOKEN_FILE
trap 'kill "$service" 2>/dev/null && wait; rm -r "$scratch"' EXIT

# Runs migbookd with these options, and returns when it answers.
start_service() {
    migbookd --socket "$MIGBOOK_SOCKET" "$@" 2>"$scratch/log" &
    service=$!
    until migbook hello >/dev/null 2>&1; do
        if ! kill -0 "$service" 2>/dev/null; then
            cat "$scratch/log" >&2
            exit 1
        fi
        sleep 0.05
    done
}
