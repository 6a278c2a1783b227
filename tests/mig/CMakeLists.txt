add_test_folder(mig)
