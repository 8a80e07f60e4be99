from rfopt.cli import main

main()
