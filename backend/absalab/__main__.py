from absalab.cli import main

main()
