import subprocess
import sys

HEAVY = ("agents", "openai", "numpy", "phonenumbers", "jsonschema")


def test_a_web_process_loads_no_heavy_library_before_it_needs_it(install):
    script = (
        f"import sys, support.asgi, support.urls; print([name for name in {HEAVY} if name in sys.modules])"
    )
    environment = install.environment | {"DJANGO_SETTINGS_MODULE": "support.settings"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "[]\n"
