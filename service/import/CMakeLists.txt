pkg_check_modules(IMPORT_LIBS REQUIRED IMPORTED_TARGET assimp minizip expat libcjson)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(meshmark-import ${sources})
target_include_directories(meshmark-import PRIVATE .. ${PROJECT_SOURCE_DIR}/engine/include)
target_compile_options(meshmark-import PRIVATE ${MESHMARK_WARNINGS})
target_link_libraries(meshmark-import PRIVATE PkgConfig::IMPORT_LIBS m)
install(TARGETS meshmark-import)
