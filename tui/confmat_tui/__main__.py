from confmat_tui.cli.commands import main

main()
