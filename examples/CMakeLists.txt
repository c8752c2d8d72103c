cmake_minimum_required(VERSION 3.22)
project(count_voxels C)

find_package(meshmark REQUIRED)
add_executable(count_voxels count_voxels.c)
target_link_libraries(count_voxels PRIVATE meshmark::meshmark)
