import sys

from mindcc._cli.main import main

sys.exit(main())
