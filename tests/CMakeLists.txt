# tests/FOLDER/*_test.cc becomes the program FOLDER_test, which links calve_FOLDER.
set(CALVE_OPTIONS_test -O0 -D_GLIBCXX_ASSERTIONS)
add_custom_target(unit_tests)

add_subdirectory(fuzz)

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  if(NOT TARGET calve_${folder})
    continue()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  if(NOT sources)
    continue()
  endif()
  add_executable(${folder}_test EXCLUDE_FROM_ALL ${sources})
  calve_compile_as(${folder}_test test gtest)
  target_include_directories(${folder}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${folder}_test PRIVATE calve_${folder} gmock gtest gtest_main)
  set_target_properties(${folder}_test PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${folder} COMMAND ${folder}_test)
  add_dependencies(unit_tests ${folder}_test)
endforeach()

# Preloaded by tests/reliability, to watch and fail Calve's system calls.
add_library(disk_shim MODULE reliability/disk_shim.cc)
target_compile_options(disk_shim PRIVATE -O1 -U_FORTIFY_SOURCE -fno-sanitize=all)
set_target_properties(disk_shim PROPERTIES EXCLUDE_FROM_ALL TRUE
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit_tests disk_shim)

# Every build declares it, so that clang-tidy knows its flags.
add_library(hand_offs OBJECT EXCLUDE_FROM_ALL sanitizers/hand_offs.cc)
if(CALVE_SANITIZE STREQUAL thread)
  target_link_libraries(calve PRIVATE hand_offs)
  target_link_libraries(calve-server PRIVATE hand_offs)
endif()
