from nearplane.cli import main

main()
