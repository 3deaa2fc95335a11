from assay_cli.main import main

main()
