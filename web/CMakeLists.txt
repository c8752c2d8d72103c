# Bundles the page into files that the service compiles in.
find_program(NPM npm REQUIRED)
set(modules ${PROJECT_SOURCE_DIR}/node_modules)

add_custom_command(
  OUTPUT ${modules}/.package-lock.json
  COMMAND ${NPM} ci --silent --ignore-scripts
  DEPENDS ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Installing the page's tools")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(bundles ${CMAKE_CURRENT_BINARY_DIR}/main.js ${CMAKE_CURRENT_BINARY_DIR}/style.css)
add_custom_command(
  OUTPUT ${bundles}
  COMMAND ${modules}/.bin/esbuild src/main.ts src/style.css --bundle --minify --target=es2022
          --log-level=warning --outdir=${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${sources} ${modules}/.package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the page")
add_custom_target(page DEPENDS ${bundles})

set(MESHMARK_PAGE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/index.html ${CMAKE_CURRENT_SOURCE_DIR}/icon.svg
    ${bundles} PARENT_SCOPE)
