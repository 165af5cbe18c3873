"""`python -m neuralpreset_app` is the `neuralpreset` command."""

from neuralpreset_app.cli.main import launch

launch()
