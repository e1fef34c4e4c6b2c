from kronicle_shims.entry import main

main()
