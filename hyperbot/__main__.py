from hyperbot.cli import main

main()
