#!/usr/bin/env python
import sys

from simweb.commands.manage import manage

if __name__ == "__main__":
    manage(sys.argv[1:])
