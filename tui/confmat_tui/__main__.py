from confmat_tui.cli import main

main()
