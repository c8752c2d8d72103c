cmake_minimum_required(VERSION 3.22)
project(meshmark VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(MESHMARK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(MESHMARK_TESTS "Build the tests" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
# Fused multiply-adds would make the answer depend on the instruction set.
add_compile_options(-ffp-contract=off -fno-math-errno -Wno-psabi)
# GCC 12 wrongly finds strcmp(a, b ? b : "long") unequal for every `a` shorter than that literal.
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-optimize-strlen>)
set(MESHMARK_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    -Wformat-security -Wno-missing-field-initializers -Werror)
if(MESHMARK_SANITIZE)
  add_compile_options(-fsanitize=${MESHMARK_SANITIZE} -fno-sanitize-recover=all -O1 -g1
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MESHMARK_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/embed.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(engine)
add_subdirectory(db)
add_subdirectory(web)
add_subdirectory(service)
include(cmake/package.cmake)
if(MESHMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
