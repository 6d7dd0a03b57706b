"""A script that matches a user's pattern against lines, in a process that can be stopped.

It reads the pattern, the lines and the seconds allowed as JSON, and writes each line's groups.
"""

import faulthandler
import json
import re
import sys


def main() -> None:
    pattern, lines, seconds = json.load(sys.stdin)
    # This ends the process even in the middle of a match, and even if its parent has gone.
    faulthandler.dump_traceback_later(seconds, exit=True)
    matches = map(re.compile(pattern).search, lines)
    sys.stdout.write(json.dumps([match.groupdict() if match else None for match in matches]))


if __name__ == "__main__":
    main()
