from fano_git.cli import main

main()
