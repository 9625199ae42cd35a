from radard.cli.main import main

main()
