add_executable(bench_growth growth.c)
target_link_libraries(bench_growth fairshare)

add_executable(bench_equal_split equal_split.c)
target_link_libraries(bench_equal_split cli)
