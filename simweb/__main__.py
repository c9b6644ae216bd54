import sys

from simweb.commands import main

sys.exit(main())
