# Writes the definitions for service/base/build.h to OUTPUT.
cmake_policy(VERSION 3.22)
set(commit "")
if(EXISTS .git)
  execute_process(COMMAND git describe --always --dirty --exclude=* --abbrev=10
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit ${VERSION})
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT
     "const char build_commit[] = \"@commit@\", build_compiler[] = \"@COMPILER@\";\n")
