#!/bin/sh
# Goes in /usr/local/bin/switchboard. Runs a command as the services' user, with their settings.
set -ae
. /etc/switchboard.env
exec runuser -u switchboard -- /opt/switchboard/.venv/bin/switchboard "$@"
