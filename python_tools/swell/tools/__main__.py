import sys

from swell.tools.main import main

sys.exit(main())
