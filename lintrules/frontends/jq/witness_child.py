"""The process that witness.py starts. Its argument is the folder that holds the jq binding.

Where memory cannot be limited, it runs only a filter that is known to stay small.
"""

import json
import os
import signal
import sys

CPU_SECONDS = 0.5
MEMORY_BYTES = 256 * 2**20
OUTPUT_CHARACTERS = 2**20


def limit_memory() -> bool:
    """Windows has no `resource`, and macOS refuses this limit."""
    try:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    except (ImportError, ValueError, OSError):
        return False
    return True


def main() -> None:
    source, inputs, variables, is_small = json.load(sys.stdin)
    if not limit_memory() and not is_small:
        sys.exit(1)
    if hasattr(signal, "setitimer"):
        # Unhandled, this timer's signal ends the process even inside libjq.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    os.environ.clear()
    sys.path.append(sys.argv[1])
    import jq

    program = jq.compile(source, args=variables)
    reply = json.dumps([program.input_value(value).all() for value in inputs])
    if len(reply) > OUTPUT_CHARACTERS:
        sys.exit(1)
    sys.stdout.write(reply)


if __name__ == "__main__":
    main()
