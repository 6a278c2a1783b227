add_test_folder(server)

# It is loaded ahead of the sanitizers' runtime, so it must not need that.
add_library(shim MODULE shim/shim.c)
set_target_properties(shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(shim PRIVATE -fno-sanitize=all)
target_link_options(shim PRIVATE -fno-sanitize=all)
target_link_libraries(shim ${CMAKE_DL_LIBS})
add_dependencies(test_server shim)
