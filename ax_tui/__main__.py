from ax_tui.cli import main

main()
