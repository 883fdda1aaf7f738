from espressogym.cli.main import main

main()
