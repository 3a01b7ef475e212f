from ax_tui.worker.woken import main

main()
