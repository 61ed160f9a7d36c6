from methylsift.command import main

main()
