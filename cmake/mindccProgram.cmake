# Sets MINDCC_EXECUTABLE, unless the user has. It runs on this machine, whatever the toolchain builds for.
# This folder is PREFIX/share/cmake/mindcc, or PREFIX/lib/pythonX.Y/site-packages/mindcc/cmake.
find_program(MINDCC_EXECUTABLE mindcc
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin"
  NO_CMAKE_FIND_ROOT_PATH
  DOC "The mindcc command")

get_property(_mindcc_version GLOBAL PROPERTY _mindcc_version)
if(NOT _mindcc_version)
  execute_process(COMMAND "${MINDCC_EXECUTABLE}" --version OUTPUT_VARIABLE _mindcc_version ERROR_QUIET)
  string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" _mindcc_version "${_mindcc_version}")
  set_property(GLOBAL PROPERTY _mindcc_version "${_mindcc_version}")
endif()
