pkg_check_modules(SERVICE_LIBS REQUIRED IMPORTED_TARGET libmicrohttpd nettle)
pkg_check_modules(CURL REQUIRED libcurl) # for its header; see cli/client.c

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(meshmark ${sources})
embed_files(meshmark page_files ${MESHMARK_PAGE_FILES})
embed_files(meshmark api_files ${CMAKE_CURRENT_SOURCE_DIR}/http/schemas.json)
add_dependencies(meshmark page)
target_include_directories(meshmark PRIVATE . ${CURL_INCLUDE_DIRS})
target_compile_options(meshmark PRIVATE ${MESHMARK_WARNINGS})
target_compile_definitions(meshmark PRIVATE MESHMARK_VERSION="${PROJECT_VERSION}")
target_link_libraries(meshmark PRIVATE engine db PkgConfig::SERVICE_LIBS ${CMAKE_DL_LIBS})
install(TARGETS meshmark)
