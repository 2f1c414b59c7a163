"""``python -m cantelli``."""

from cantelli.cli import main

raise SystemExit(main())
