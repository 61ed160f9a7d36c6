from methylsift.cli.command import main

main()
