from parcelsight.cli import main

main()
