#!/bin/sh
# Goes in /usr/local/bin/switchboard. Runs a command in a container of its own, which sees the backups' folder.
exec docker compose --project-directory /opt/switchboard run --rm --user root \
    --volume /var/backups/switchboard:/var/backups/switchboard migrate "$@"
