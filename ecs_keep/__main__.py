import sys

from ecs_keep.cli import main

sys.exit(main())
