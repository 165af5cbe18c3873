"""`python -m neuralpreset_app` is the `neuralpreset` command."""

import sys

from neuralpreset_app.cli.main import main

sys.exit(main())
