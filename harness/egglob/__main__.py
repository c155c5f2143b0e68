from egglob.cli import main

main()
