add_test_folder(base)
