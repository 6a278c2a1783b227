file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(bench_placement ${sources})
target_link_libraries(bench_placement api)
