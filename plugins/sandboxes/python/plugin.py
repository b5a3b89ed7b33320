"""The `python` driver. Each script has a fresh instance, so its limits are the instance's.

What happens on import is kept in the component, and costs a script nothing.
"""

import sys

from tenon_plugin.driver import Job
from tenon_python import library, process, script

# The build also imports this file in the machine's own Python, to check it.
if sys.platform == "wasi":
    library.load()


def run(job: Job) -> int:
    # The script's folder may have a plugin.py of its own.
    del sys.modules[__name__]
    process.begin(job)
    try:
        return script.run(job.script)
    finally:
        process.end()
