# The functions that declare Calve's targets, and the compiler settings that they share.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -Winvalid-pch)
  add_compile_options(-fmax-errors=12)
  # GCC's flow-based warnings depend on the optimization level and misfire inside std::variant.
  add_compile_options(-Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow)
  # mold cannot read the linker script through which GCC 16 adds libatomic.
  add_link_options(-fno-link-libatomic)
else()
  # Clang builds only the fuzz targets.
  add_compile_options(-w)
endif()
# Floating-point results must be Java's, which never fuses a multiply and an add.
add_compile_options(-ffp-contract=off)
# DuckDB's headers must match its release build.
add_compile_definitions(NDEBUG)
include_directories(${PROJECT_SOURCE_DIR}/src)
include_directories(SYSTEM ${CALVE_PREFIX}/include)
link_directories(${CALVE_PREFIX}/lib)

# The load path is "hot", other code that runs once per row is "warm", and the rest is "cold".
set(CALVE_OPTIONS_hot -O3)
if(CALVE_SANITIZE)
  add_compile_options(-fsanitize=${CALVE_SANITIZE} -g1 -Wno-error)
  add_link_options(-fsanitize=${CALVE_SANITIZE})
  # A sanitizer calls dlopen from its own library, to which only the older kind of run path applies.
  add_link_options(LINKER:--disable-new-dtags)
  set(CALVE_OPTIONS_hot -O1 -D_GLIBCXX_ASSERTIONS)
  set(CALVE_OPTIONS_warm -O0 -D_GLIBCXX_ASSERTIONS)
  if(CALVE_SANITIZE MATCHES fuzzer)
    set(CALVE_OPTIONS_warm ${CALVE_OPTIONS_hot})
  else()
    # Every start would relocate a record for each check, and scan them all for leaks at its end.
    # A check that fails now traps, which the address sanitizer reports with its stack.
    add_compile_options(-fsanitize-trap=undefined)
    add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
  endif()
  set(CALVE_OPTIONS_cold ${CALVE_OPTIONS_warm})
elseif(CALVE_QUICK)
  set(CALVE_OPTIONS_warm -O0)
  set(CALVE_OPTIONS_cold -O0 -D_GLIBCXX_ASSERTIONS)
else()
  set(CALVE_OPTIONS_warm -O2)
  set(CALVE_OPTIONS_cold -O1 -D_GLIBCXX_ASSERTIONS)
endif()

set(CALVE_HEADERS_std
    <algorithm> <array> <chrono> <filesystem> <format> <functional> <map> <memory> <mutex>
    <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector>)
set(CALVE_HEADERS_duckdb ${CALVE_HEADERS_std} <duckdb.hpp>)
set(CALVE_HEADERS_gtest ${CALVE_HEADERS_std} <gmock/gmock.h> <gtest/gtest.h>)

# Written by scripts/unity.py.
include(${PROJECT_BINARY_DIR}/unity.cmake)

function(calve_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # This warning takes each file of a group for a header.
  target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(DEFINED CALVE_GROUP_${path})
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${CALVE_GROUP_${path}})
    endif()
  endforeach()
endfunction()

# Gives a target its optimization level and a precompiled header, which targets alike share.
function(calve_compile_as target heat headers)
  # A hot file is compiled alone, so that its inlining does not depend on its neighbours.
  if(CALVE_SANITIZE OR NOT heat STREQUAL hot)
    calve_join_sources(${target})
  endif()
  set(precompiled pch_${headers}_${heat})
  set(targets ${target})
  if(NOT TARGET ${precompiled})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${precompiled}.cc CONTENT "")
    add_library(${precompiled} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${precompiled}.cc)
    target_precompile_headers(${precompiled} PRIVATE ${CALVE_HEADERS_${headers}})
    list(APPEND targets ${precompiled})
  endif()
  foreach(each IN LISTS targets)
    target_compile_options(${each} PRIVATE ${CALVE_OPTIONS_${heat}})
    if(headers STREQUAL duckdb)
      target_include_directories(${each} SYSTEM PRIVATE ${DUCKDB_SOURCE_DIR}/src/include)
    endif()
  endforeach()
  target_precompile_headers(${target} REUSE_FROM ${precompiled})
endfunction()

# calve_library(NAME [HEAT hot|warm|cold] [DUCKDB] [SOURCES GLOB...] [LINKS LIBRARY...])
# Declares calve_NAME from the .cc files that match, by default all below the current folder.
function(calve_library name)
  cmake_parse_arguments(arg "DUCKDB" "HEAT" "SOURCES;LINKS" ${ARGN})
  if(arg_SOURCES)
    file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  endif()
  if(NOT arg_HEAT)
    set(arg_HEAT cold)
  endif()
  add_library(calve_${name} STATIC ${sources})
  target_link_libraries(calve_${name} PUBLIC ${arg_LINKS})
  if(arg_DUCKDB)
    target_link_libraries(calve_${name} PRIVATE duckdb)
    calve_compile_as(calve_${name} ${arg_HEAT} duckdb)
  else()
    calve_compile_as(calve_${name} ${arg_HEAT} std)
  endif()
endfunction()
