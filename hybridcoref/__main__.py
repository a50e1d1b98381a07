from hybridcoref.cli.main import main

main()
