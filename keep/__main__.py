import sys

from keep.client import main

sys.exit(main())
