from ax_tui.ui.cli import main

main()
