#!/usr/bin/env python
from parcelsight.cli import main

if __name__ == "__main__":
    main()
