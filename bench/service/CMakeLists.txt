add_library(service_workload STATIC workload.c direct.c)
target_link_libraries(service_workload PUBLIC api)

foreach(program seed stalls)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} service_workload)
endforeach()

# Only the benchmark needs PostgreSQL's client library, and bench/run-service installs it.
pkg_check_modules(LIBPQ IMPORTED_TARGET libpq)
if(LIBPQ_FOUND)
  add_library(service_sides STATIC sides.c)
  target_link_libraries(service_sides PUBLIC service_workload PkgConfig::LIBPQ)
  foreach(program load ask)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} service_sides)
  endforeach()
endif()
