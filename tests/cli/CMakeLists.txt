add_test_folder(cli)
