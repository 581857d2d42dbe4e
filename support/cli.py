"""The program behind `switchboard` and `manage.py`."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from support.ops.tuning import collect_less_often

USAGE = """\
Usage: switchboard COMMAND

  demo [--port N]                  try Switchboard with a demo shop
  serve [--host H] [--port N]      serve the chat, the console, the admin and the API
  worker [--check]                 run turns and payouts (production)
  migrate                          create or update the database (production)
  createsuperuser                  add the first member of staff
  team import FILE [--publish]     load a team from YAML; FILE may be a bundled team, such as shop
  team import FILE --dry-run       print what that would change
  team export SLUG                 print a team as YAML
  cases import TEAM FILE           load a team's test cases from CSV, xlsx or YAML
  cases export TEAM                print them as YAML
  eval TEAM [--json]               run a team's cases; exits 1 below its thresholds
  articles import PATH             load help articles from a folder of Markdown, or from CSV or xlsx
  orders import FILE               load orders from CSV or xlsx
  orders export                    print the orders as CSV
  refunds export [--output FILE]   print the refund ledger as CSV, or write it as CSV or xlsx
  transcripts export --format F    write transcripts as jsonl, csv or xlsx
  refunds resume                   compare the ledger with the gateway, then end a pause or a restore's hold
  backup FILE                      write the whole install to one file, while it runs
  restore FILE [--check]           load a backup into an empty install, on SQLite or PostgreSQL
  customers export ID --output F   write all that is held on a customer to a ZIP
  customers erase ID --yes         erase a customer for good
  attachments move                 move photos from the database into the bucket
  compact                          rewrite SQLite's file without what was erased
  account unlock|reset-factor NAME let someone back in who is locked out, or has lost their phone
  apikey create NAME --role ROLE   make a service account and print its key
  apikey add NAME                  print another key for that account
  apikey list                      list the keys, and when each was last used
  apikey revoke PREFIX             revoke the key that starts so
  secrets rotate                   encrypt the stored secrets again under a new SECRET_KEY

`switchboard COMMAND --help` explains one; `switchboard help --commands` also lists Django's own."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE)
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "support.settings"
    os.environ["SWITCHBOARD_DEMO"] = "1" if arguments[0] == "demo" else ""
    collect_less_often()
    os.umask(0o077)  # The database holds customers' data, wherever its folder is.
    try:
        django.setup()  # Now, so that a bad setting or plug-in is one line and no traceback.
    except ImproperlyConfigured as error:
        sys.exit("\n".join(f"switchboard: {line}" for line in str(error).splitlines()))
    execute_from_command_line(["switchboard", *arguments])
